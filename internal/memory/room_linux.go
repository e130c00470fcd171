package memory

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime/metrics"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Room returns the most bytes that the process can still allocate, under the machine's memory and swap, the limit of
// its control group, and its own resource limits. It takes no account of other processes.
func Room() int64 {
	root := os.DirFS("/")
	live, mapped := heap()
	virtual, data := sizes(root)
	// The heap's free space is mapped already, and can be used again.
	free := mapped - live
	return max(0, min(
		min(machine(), groupLimit(root))-live,
		resourceLimit(unix.RLIMIT_AS)-max(virtual-free, 0),
		resourceLimit(unix.RLIMIT_DATA)-max(data-free, 0),
	))
}

// heap returns the bytes that the last collection found in use, and those that the runtime has mapped.
func heap() (live, mapped int64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
}

// sizes returns the bytes of the process's address space, and of its data. They are 0 if /proc doesn't say.
func sizes(root fs.FS) (virtual, data int64) {
	text, _ := fs.ReadFile(root, "proc/self/statm")
	var other int64
	_, _ = fmt.Sscan(string(text), &virtual, &other, &other, &other, &other, &data)
	return virtual * int64(os.Getpagesize()), data * int64(os.Getpagesize())
}

func machine() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return Unlimited
	}
	return (int64(info.Totalram) + int64(info.Totalswap)) * int64(info.Unit)
}

func resourceLimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return Unlimited
	}
	return int64(min(limit.Cur, Unlimited))
}

// groupLimit returns the least memory limit of the process's control group and those above it, in either version.
func groupLimit(root fs.FS) int64 {
	least := int64(Unlimited)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // the hierarchy, its controllers and the group
		switch {
		case len(fields) < 3:
		case fields[1] == "":
			least = min(least, leastAbove(root, "sys/fs/cgroup", fields[2], "memory.max"))
		case fields[1] == "memory":
			least = min(least, leastAbove(root, "sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes"))
		}
	}
	return least
}

// leastAbove returns the least number in the files of one name, from a group up to its mount.
func leastAbove(root fs.FS, mount, group, name string) int64 {
	least := int64(Unlimited)
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		text, _ := fs.ReadFile(root, path.Join(mount, group, name))
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			least = min(least, limit)
		}
		if group == "/" {
			return least
		}
	}
}
