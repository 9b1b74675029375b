// rsockets are refused. No program can have one, so every other call finds a bad descriptor.

#include "madrigal/tools/dropin/rdmacm/session.h"

using madrigal::rdmacm::Fail;

extern "C" {

int rsocket(int /*domain*/, int /*type*/, int /*protocol*/) {
  madrigal::rdmacm::Complain("it has no rsockets");
  return Fail(EOPNOTSUPP);
}

// They ignore their arguments, and -1 is the same in an int and in the wider types.
#define MADRIGAL_REFUSE(name, error_number) \
  long name() { return Fail(error_number); }

MADRIGAL_REFUSE(raccept, EBADF)
MADRIGAL_REFUSE(rbind, EBADF)
MADRIGAL_REFUSE(rclose, EBADF)
MADRIGAL_REFUSE(rconnect, EBADF)
MADRIGAL_REFUSE(repoll_create, EOPNOTSUPP)
MADRIGAL_REFUSE(repoll_ctl, EBADF)
MADRIGAL_REFUSE(repoll_wait, EBADF)
MADRIGAL_REFUSE(rfcntl, EBADF)
MADRIGAL_REFUSE(rgetpeername, EBADF)
MADRIGAL_REFUSE(rgetsockname, EBADF)
MADRIGAL_REFUSE(rgetsockopt, EBADF)
MADRIGAL_REFUSE(riomap, EBADF)
MADRIGAL_REFUSE(riounmap, EBADF)
MADRIGAL_REFUSE(riowrite, EBADF)
MADRIGAL_REFUSE(rlisten, EBADF)
MADRIGAL_REFUSE(rpoll, EOPNOTSUPP)
MADRIGAL_REFUSE(rread, EBADF)
MADRIGAL_REFUSE(rreadv, EBADF)
MADRIGAL_REFUSE(rrecv, EBADF)
MADRIGAL_REFUSE(rrecvfrom, EBADF)
MADRIGAL_REFUSE(rrecvmsg, EBADF)
MADRIGAL_REFUSE(rselect, EOPNOTSUPP)
MADRIGAL_REFUSE(rsend, EBADF)
MADRIGAL_REFUSE(rsendmsg, EBADF)
MADRIGAL_REFUSE(rsendto, EBADF)
MADRIGAL_REFUSE(rsetsockopt, EBADF)
MADRIGAL_REFUSE(rshutdown, EBADF)
MADRIGAL_REFUSE(rwrite, EBADF)
MADRIGAL_REFUSE(rwritev, EBADF)

}  // extern "C"
