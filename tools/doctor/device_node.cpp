#include "tools/doctor/device_node.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.hpp"

namespace cruller::tools::doctor {

DeviceNode::DeviceNode(const std::string& path) {
  struct stat status{};
  exists = stat(path.c_str(), &status) == 0;
  if (!exists) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): the doctor has one thread.
  const passwd* user = getpwuid(status.st_uid);
  const group* owners = getgrgid(status.st_gid);
  // NOLINTEND(concurrency-mt-unsafe)
  const std::string groupName = owners != nullptr ? owners->gr_name : std::to_string(status.st_gid);
  const bool isUsable = access(path.c_str(), R_OK | W_OK) == 0;
  description =
      format("{} ({:04o} {}:{}, {} to you)", path, status.st_mode & ALLPERMS,
             user != nullptr ? user->pw_name : std::to_string(status.st_uid), groupName, isUsable ? "open" : "closed");
  if (isUsable) return;
  const bool isOpenToGroup = status.st_gid != 0 && (status.st_mode & S_IWGRP) != 0;
  remedy = isOpenToGroup ? format("sudo usermod -aG {} $USER, then log in again", groupName)
                         : format("have an administrator give you read and write access to {}", path);
}

}  // namespace cruller::tools::doctor
