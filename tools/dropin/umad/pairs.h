// The calls that rdma-core 53 and 56 added, which the headers of earlier versions lack.
#pragma once

#include <infiniband/umad.h>

extern "C" {
struct umad_ca_pair;
int umad_open_smi_port(const char* ca_name, int portnum);
int umad_get_smi_gsi_pairs(umad_ca_pair* cas, size_t max);
int umad_get_smi_gsi_pair_by_ca_name(const char* devname, uint8_t portnum, umad_ca_pair* ca,
                                     unsigned enforce_smi);
}

namespace madrigal::umad {

// The layout of umad_ca_pair.
struct CaPair {
  char smi_name[UMAD_CA_NAME_LEN];
  uint32_t smi_preferred_port;
  char gsi_name[UMAD_CA_NAME_LEN];
  uint32_t gsi_preferred_port;
};

}  // namespace madrigal::umad
