// The calls by which a program builds work requests piece by piece, through an ibv_qp_ex.
#pragma once

#include <infiniband/verbs.h>

namespace madrigal::verbs {

void SetWorkRequestCalls(ibv_qp_ex& qp);

}  // namespace madrigal::verbs
