package audit

import (
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
)

// Host is what the operating system says about this process.
type Host struct {
	Groups []string
	// Offline means that no interface is up but loopback.
	Offline bool
}

// ThisHost looks at our own process. It sends nothing.
func ThisHost() (host Host) {
	ids, _ := os.Getgroups()
	for _, id := range append(ids, os.Getgid()) {
		if group, err := user.LookupGroupId(strconv.Itoa(id)); err == nil && !slices.Contains(host.Groups, group.Name) {
			host.Groups = append(host.Groups, group.Name)
		}
	}
	interfaces, err := net.Interfaces()
	host.Offline = err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp })
	return host
}
