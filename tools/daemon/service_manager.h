// The sd_notify protocol. These do nothing unless a service manager has set NOTIFY_SOCKET.
#pragma once

namespace madrigal::daemon {

void NotifyReady();
void NotifyReloading();
void NotifyStopping();

}  // namespace madrigal::daemon
