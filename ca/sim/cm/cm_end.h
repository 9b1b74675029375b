// One ID of a host's connection manager. It does what Linux's RDMA CM does above the engine.
#pragma once

#include "madrigal/ca/sim/cm/node_cm.h"

namespace madrigal::internal {

// A REQ or a SIDR_REQ, with the addresses in its CmIpHeader. They have no family if it has none.
struct IncomingRequest {
  static IncomingRequest In(const CmNews& news);

  const CmNews& news;
  bool is_datagram = false;
  CmAddress target{};
  CmAddress origin{};
  std::vector<uint8_t> private_data{};  // With the header.
};

class CmEnd : public std::enable_shared_from_this<CmEnd> {
 public:
  // The program that an ID belongs to.
  class User : public CmListener {
   public:
    // Null if the program has too many.
    virtual CmEnd* AddRequestEnd() = 0;

   protected:
    ~User() = default;
  };

  CmEnd(NodeCm& node, User& user, CmId id) : node_(node), user_(user), known_{.id = id} {}
  CmEnd(const CmEnd&) = delete;
  CmEnd& operator=(const CmEnd&) = delete;
  ~CmEnd();

  CmEvent Bind(const CmBind& bind);
  void Do(const cm_step::ResolveAddress& step);
  void Do(const cm_step::ResolveRoute& step);
  void Do(const cm_step::Connect& step);
  void Do(const cm_step::Accept& step);
  void Do(const cm_step::Establish& step);
  void Do(const cm_step::Reject& step);
  void Do(const cm_step::Disconnect& step);

  // For a listener. Returns false if its program cannot take another request.
  bool TakeRequest(const IncomingRequest& request);
  void OnNews(const CmNews& news);

 private:
  enum class Phase : uint8_t { kNew, kAddressKnown, kAskingForRoute, kRouteKnown, kAsked, kEnded };

  // In cm_end_addresses.cc. The first three return an error number.
  int BindTo(const CmBind& bind);
  int ChooseSource(const cm_step::ResolveAddress& step);
  int ResolveDestination(const cm_step::ResolveAddress& step);
  void OnRoute(const absl::StatusOr<PathRecord>& path);

  // In cm_end.cc.
  CmEvent EventOf(CmEvent::Kind kind, int32_t status = 0, std::string cause = {}) const;
  void Tell(CmEvent::Kind kind, int32_t status = 0, std::string cause = {}) const;
  void TellOf(CmEvent::Kind kind, ByteView private_data, int32_t status = 0) const;
  void BecomeRequest(const IncomingRequest& request, const CmEnd& listener);
  void NoteReq(const CmNews& news);
  void OnRep(const CmRep& rep);
  void OnSidrRep(const CmSidrRep& rep);
  Address PeerAddress() const;
  std::vector<uint8_t> WithIpHeader(const std::vector<uint8_t>& private_data) const;

  NodeCm& node_;
  User& user_;
  Phase phase_ = Phase::kNew;
  bool is_datagram_ = false;
  std::optional<PortBinding> binding_;
  CmEvent known_;  // What every event repeats.
  CommunicationId communication_id_ = 0;
  SendId path_query_{};
  CmReq req_;  // The one that this end has sent.
};

}  // namespace madrigal::internal
