#pragma once

#include <filesystem>
#include <optional>

namespace heddle::runtime {

/// How many threads can run at once: the smaller of the CPU affinity and the cgroup quota.
int availableCores();
/// With 0, all the cores. Threads beyond them would only take turns.
int threadsFor(int wanted);

/// The tightest CPU quota on this process's cgroup and its ancestors, in cores, rounded up.
/// `root` is the folder that holds proc and sys.
std::optional<int> cgroupQuota(const std::filesystem::path &root = "/");

} // namespace heddle::runtime
