package remote

import (
	"net"
	"testing"
)

func TestTheTokenLeavesThisMachineOnlyUnderTLS(t *testing.T) {
	for peer, want := range map[string]bool{"127.0.0.1": false, "::1": false, "192.0.2.1": true, "2001:db8::1": true} {
		if got := (Target{}).needsTLS(net.ParseIP(peer)); got != want {
			t.Errorf("needsTLS(%s) = %v", peer, got)
		}
	}
}
