#include "madrigal/test/cm/librdmacm_contract.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>

namespace madrigal::testing_support {
namespace {

int ErrorOf(int result) { return result == 0 ? 0 : errno; }

struct Ipv4 : sockaddr_in {
  explicit Ipv4(const std::string& text) : Ipv4(text, 0) {}
  Ipv4(const std::string& text, uint16_t network_port) : sockaddr_in{AF_INET, network_port} {
    inet_pton(AF_INET, text.c_str(), &sin_addr);
  }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(this); }
};

// An event that has been acknowledged.
struct Heard : rdma_cm_event {
  std::string data;
};

// An ID on a channel of its own.
struct BareId {
  explicit BareId(rdma_port_space space = RDMA_PS_TCP) {
    if (channel == nullptr || rdma_create_id(channel, &id, this, space) != 0)
      throw std::runtime_error("cannot make an ID");
  }
  BareId(const BareId&) = delete;
  ~BareId() {
    for (rdma_cm_id* each : {request, id}) {
      if (each != nullptr) rdma_destroy_ep(each);
    }
    rdma_destroy_event_channel(channel);
  }

  bool HasEvent(int milliseconds) const {
    pollfd watched{channel->fd, POLLIN, 0};
    return poll(&watched, 1, milliseconds) == 1;
  }

  Heard Next(rdma_cm_event_type type, int status = 0) {
    rdma_cm_event* event = nullptr;
    if (!HasEvent(60'000) || rdma_get_cm_event(channel, &event) != 0)
      throw std::runtime_error(std::string("no ") + rdma_event_str(type));
    Heard heard{*event};
    if (const auto* data = static_cast<const char*>(event->param.conn.private_data))
      heard.data.assign(data, event->param.conn.private_data_len);
    if (event->listen_id != nullptr) request = event->id;
    rdma_ack_cm_event(event);
    EXPECT_STREQ(rdma_event_str(heard.event), rdma_event_str(type));
    EXPECT_EQ(heard.status, status);
    return heard;
  }

  Ipv4 Listen(const std::string& address) const {
    EXPECT_EQ(ErrorOf(rdma_bind_addr(id, Ipv4(address).get())), 0);
    EXPECT_EQ(ErrorOf(rdma_listen(id, 4)), 0);
    return {address, rdma_get_src_port(id)};
  }

  static void AddQp(rdma_cm_id* to) {
    ibv_qp_init_attr attributes{.cap = {4, 4, 1, 1}, .qp_type = to->qp_type};
    EXPECT_EQ(ErrorOf(rdma_create_qp(to, nullptr, &attributes)), 0);
  }

  void Resolve(Ipv4 peer) {
    EXPECT_EQ(ErrorOf(rdma_resolve_addr(id, nullptr, peer.get(), 5000)), 0);
    Next(RDMA_CM_EVENT_ADDR_RESOLVED);
    EXPECT_EQ(ErrorOf(rdma_resolve_route(id, 5000)), 0);
    Next(RDMA_CM_EVENT_ROUTE_RESOLVED);
    AddQp(id);
  }

  void Connect(const Ipv4& peer, rdma_conn_param parameters = {}) {
    Resolve(peer);
    EXPECT_EQ(ErrorOf(rdma_connect(id, &parameters)), 0);
  }

  rdma_event_channel* const channel = rdma_create_event_channel();
  rdma_cm_id* id = nullptr;
  rdma_cm_id* request = nullptr;
};

ibv_qp_attr AttributesOf(ibv_qp* qp) {
  ibv_qp_attr attributes{};
  ibv_qp_init_attr unused{};
  EXPECT_EQ(ibv_query_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_RETRY_CNT, &unused), 0);
  return attributes;
}

std::string Padded(std::string text, size_t size) { return text.resize(size), text; }

TEST_P(LibrdmacmContract, AnAddressBindsToItsAdapterAndAPortHasOneOwner) {
  const std::string address = GetParam().open();
  const BareId first;
  Ipv4 taken = first.Listen(address);
  EXPECT_GE(ntohs(taken.sin_port), 32768);
  EXPECT_NE(first.id->verbs, nullptr);
  EXPECT_EQ(first.id->port_num, 1);
  EXPECT_EQ(ErrorOf(rdma_bind_addr(first.id, taken.get())), EINVAL);
  EXPECT_EQ(ErrorOf(rdma_bind_addr(BareId().id, taken.get())), EADDRINUSE);
  EXPECT_EQ(ErrorOf(rdma_bind_addr(BareId().id, Ipv4("0.0.0.0", taken.sin_port).get())),
            EADDRNOTAVAIL);
  EXPECT_EQ(ErrorOf(rdma_bind_addr(BareId(RDMA_PS_UDP).id, taken.get())), 0);
  EXPECT_EQ(ErrorOf(rdma_bind_addr(BareId().id, Ipv4("203.0.113.9").get())), EADDRNOTAVAIL);
  const BareId any;
  any.Listen("0.0.0.0");
  EXPECT_EQ(any.id->verbs, nullptr);
}

TEST_P(LibrdmacmContract, EachEndHearsTheOthersParametersAndItsQpGetsThem) {
  const std::string address = GetParam().open();
  BareId server;
  BareId client;
  client.Connect(server.Listen(address), {"ask", 3, 2, 3, 1, 5, 6});
  const Heard request = server.Next(RDMA_CM_EVENT_CONNECT_REQUEST);
  const rdma_conn_param& asked = request.param.conn;
  EXPECT_EQ(request.data, Padded("ask", 56));
  EXPECT_EQ(std::tie(asked.responder_resources, asked.initiator_depth, asked.flow_control,
                     asked.retry_count, asked.rnr_retry_count, asked.qp_num),
            std::tuple(3, 2, 1, 5, 6, client.id->qp->qp_num));
  EXPECT_EQ(request.id->context, &server);
  EXPECT_EQ(rdma_get_dst_port(request.id), rdma_get_src_port(client.id));

  BareId::AddQp(request.id);
  rdma_conn_param answer{"yes", 3, 3, 1, 0, 0, 4};
  ASSERT_EQ(ErrorOf(rdma_accept(request.id, &answer)), 0);
  EXPECT_EQ(client.Next(RDMA_CM_EVENT_ESTABLISHED).data, Padded("yes", 196));
  server.Next(RDMA_CM_EVENT_ESTABLISHED);
  const auto summary = [](const ibv_qp_attr& qp) {
    return std::tuple<int, int, int>(qp.qp_state, qp.retry_cnt, qp.rnr_retry);
  };
  EXPECT_EQ(summary(AttributesOf(client.id->qp)), std::tuple(IBV_QPS_RTS, 5, 4));
  EXPECT_EQ(summary(AttributesOf(request.id->qp)), std::tuple(IBV_QPS_RTS, 5, 6));

  // The DREP waits for the other program, whose QP stays as it is until then.
  ASSERT_EQ(ErrorOf(rdma_disconnect(client.id)), 0);
  server.Next(RDMA_CM_EVENT_DISCONNECTED);
  EXPECT_EQ(AttributesOf(request.id->qp).qp_state, IBV_QPS_RTS);
  EXPECT_FALSE(client.HasEvent(0));
  ASSERT_EQ(ErrorOf(rdma_disconnect(request.id)), 0);
  client.Next(RDMA_CM_EVENT_DISCONNECTED);
}

TEST_P(LibrdmacmContract, ARejectionHasItsReasonAsItsStatusAndFlushesTheQp) {
  const std::string address = GetParam().open();
  BareId unheard;
  unheard.Connect({address, htons(9)});
  unheard.Next(RDMA_CM_EVENT_REJECTED, 8);
  EXPECT_EQ(AttributesOf(unheard.id->qp).qp_state, IBV_QPS_ERR);

  BareId server;
  const Ipv4 place = server.Listen(address);
  BareId refused;
  refused.Connect(place);
  ASSERT_EQ(ErrorOf(rdma_reject(server.Next(RDMA_CM_EVENT_CONNECT_REQUEST).id, "no", 2)), 0);
  EXPECT_EQ(refused.Next(RDMA_CM_EVENT_REJECTED, 28).data, Padded("no", 148));

  BareId unread;
  unread.Connect(place);
  ASSERT_TRUE(server.HasEvent(60'000));
  rdma_destroy_id(std::exchange(server.id, nullptr));
  EXPECT_FALSE(server.HasEvent(0));
  unread.Next(RDMA_CM_EVENT_REJECTED, 28);
}

TEST_P(LibrdmacmContract, ACallOutOfTurnOrPastALimitIsInvalid) {
  const std::string address = GetParam().open();
  BareId client;
  rdma_conn_param parameters{};
  client.Resolve({address, htons(9)});
  EXPECT_EQ(ErrorOf(rdma_resolve_route(client.id, 100)), EINVAL);
  EXPECT_EQ(ErrorOf(rdma_listen(client.id, 1)), EINVAL);
  EXPECT_EQ(ErrorOf(rdma_disconnect(client.id)), EINVAL);
  parameters.initiator_depth = 254;
  EXPECT_EQ(ErrorOf(rdma_connect(client.id, &parameters)), EINVAL);
  const std::string data(57, 'x');
  parameters = {data.data(), 57};
  EXPECT_EQ(ErrorOf(rdma_connect(client.id, &parameters)), EINVAL);
}

TEST_P(LibrdmacmContract, AChannelIsReadableWhileItHasEventsAndThoseMoveWithTheirId) {
  const std::string address = GetParam().open();
  BareId second;
  const BareId first;
  ASSERT_EQ(fcntl(first.channel->fd, F_SETFL, O_NONBLOCK), 0);
  ASSERT_EQ(ErrorOf(rdma_resolve_addr(first.id, nullptr, Ipv4(address).get(), 5000)), 0);
  ASSERT_TRUE(first.HasEvent(60'000));
  ASSERT_EQ(ErrorOf(rdma_migrate_id(first.id, second.channel)), 0);
  rdma_cm_event* event = nullptr;
  EXPECT_EQ(ErrorOf(rdma_get_cm_event(first.channel, &event)), EAGAIN);
  EXPECT_EQ(second.Next(RDMA_CM_EVENT_ADDR_RESOLVED).id, first.id);
  EXPECT_FALSE(second.HasEvent(0));
}

TEST_P(LibrdmacmContract, AChannelThatIsDestroyedTakesItsIdsAlong) {
  const std::string address = GetParam().open();
  auto server = std::make_unique<BareId>();
  const Ipv4 place = server->Listen(address);
  [[maybe_unused]] static const rdma_cm_id* volatile leaked = std::exchange(server->id, nullptr);
  server.reset();
  server = std::make_unique<BareId>();
  server.reset();
  BareId client;
  client.Connect(place);
  client.Next(RDMA_CM_EVENT_REJECTED, 8);
}

TEST_P(LibrdmacmContract, OneCqMayServeBothQueuesOfAnId) {
  const std::string address = GetParam().open();
  const BareId client;
  ASSERT_EQ(ErrorOf(rdma_bind_addr(client.id, Ipv4(address).get())), 0);
  rdma_cm_id& id = *client.id;
  id.send_cq_channel = id.recv_cq_channel = ibv_create_comp_channel(id.verbs);
  id.send_cq = id.recv_cq = ibv_create_cq(id.verbs, 8, nullptr, id.send_cq_channel, 0);
  BareId::AddQp(&id);
  EXPECT_EQ(id.qp->send_cq, id.qp->recv_cq);
}

TEST_P(LibrdmacmContract, SidrGivesTheQpAndKeyOfADatagramService) {
  const std::string address = GetParam().open();
  BareId server(RDMA_PS_UDP);
  BareId client(RDMA_PS_UDP);
  client.Connect(server.Listen(address), {"which", 5});
  EXPECT_EQ(server.Next(RDMA_CM_EVENT_CONNECT_REQUEST).data, Padded("which", 180));
  BareId::AddQp(server.request);
  rdma_conn_param answer{"this", 4};
  ASSERT_EQ(ErrorOf(rdma_accept(server.request, &answer)), 0);
  const Heard heard = client.Next(RDMA_CM_EVENT_ESTABLISHED);
  EXPECT_EQ(heard.data, Padded("this", 136));
  EXPECT_EQ(heard.param.ud.qp_num, server.request->qp->qp_num);
  EXPECT_EQ(heard.param.ud.qkey, RDMA_UDP_QKEY);

  BareId unheard(RDMA_PS_UDP);
  unheard.Connect({address, htons(9)});
  unheard.Next(RDMA_CM_EVENT_UNREACHABLE, 1);
}

TEST_P(LibrdmacmContract, ASynchronousCallGivesItsEventsFailure) {
  rdma_addrinfo* info = nullptr;
  const rdma_addrinfo hints{.ai_port_space = RDMA_PS_TCP};
  ASSERT_EQ(rdma_getaddrinfo(GetParam().open().c_str(), "9", &hints, &info), 0);
  EXPECT_EQ(std::tie(info->ai_family, info->ai_qp_type), std::tuple(AF_INET, IBV_QPT_RC));
  rdma_cm_id* id = nullptr;
  ibv_qp_init_attr attributes{.cap = {1, 1, 1, 1}};
  ASSERT_EQ(ErrorOf(rdma_create_ep(&id, info, nullptr, &attributes)), 0);
  rdma_freeaddrinfo(info);
  EXPECT_EQ(id->send_cq->cq_context, id);
  EXPECT_EQ(id->route.num_paths, 1);
  EXPECT_EQ(ErrorOf(rdma_connect(id, nullptr)), ECONNREFUSED);
  EXPECT_EQ(id->event->status, 8);
  rdma_destroy_ep(id);
}

}  // namespace
}  // namespace madrigal::testing_support
