package policy_test

import (
	"slices"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

func TestHostRules(t *testing.T) {
	p := policy.Policy{OS: policy.Linux, Network: policy.Network{Mode: policy.NetworkFiltered, Hosts: []policy.HostRule{
		{Host: "*.a.com", Verdict: policy.Allow}, {Host: "b.com", Port: 443, Verdict: policy.Allow},
		{Host: "*.1", Verdict: policy.Allow}, {Host: "::1", Verdict: policy.Allow}, {Host: "bad.a.com"},
	}}}
	for _, c := range []struct {
		host string
		port int
		want policy.Verdict
	}{
		{"X.y.A.com.", 80, policy.Allow}, {"a.com", 80, policy.Deny}, {"xa.com", 80, policy.Deny}, {"BAD.a.com.", 80, policy.Deny},
		{"b.com", 443, policy.Allow}, {"b.com", 80, policy.Deny}, {"b.com", 0, policy.Allow},
		{"127.0.0.1", 80, policy.Deny}, {"[0:0::1]", 80, policy.Allow},
	} {
		if got := p.DecideHost(c.host, c.port); got.Verdict != c.want {
			t.Errorf("%s:%d: %v", c.host, c.port, got)
		}
	}
}

func TestEnvironmentStepsApplyInOrder(t *testing.T) {
	steps := policy.Environment{
		{Action: policy.EnvDrop, Names: []string{"*token*"}},
		{Action: policy.EnvSet, Names: []string{"MY_TOKEN"}, Value: "x"},
		{Action: policy.EnvKeepOnly, Names: []string{"M?_*", "path"}},
	}
	if got := steps.Apply([]string{"PATH=/bin", "MY_TOKEN=secret", "HOME=/h"}); !slices.Equal(got, []string{"PATH=/bin", "MY_TOKEN=x"}) {
		t.Errorf("got %v", got)
	}
}
