package policy_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

func TestDiffMissesNoWidening(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		before := randomRules(random, 4)
		after := slices.Delete(slices.Clone(before), 1, 1+random.IntN(2))
		after = slices.Insert(after, random.IntN(len(after)), randomRules(random, random.IntN(2))...)
		if wider, _ := policy.Widenings(t.Context(), &policy.Policy{Files: before}, &policy.Policy{Files: after}); len(wider) > 0 {
			continue
		}
		for range 100 {
			name, op := "/"+randomPath(random, pathParts), policy.Op(1+random.IntN(2))
			if after.Verdict(nil, op, name) > before.Verdict(nil, op, name) {
				t.Fatalf("%s of %s opened unnoticed\nbefore %s\nafter  %s", op, name, spell(before), spell(after))
			}
		}
	}
}

func TestACancelledComparisonStopsAndSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	asked := 0
	after := &policy.Policy{}
	for i := range 100 {
		after.Commands.Rules = append(after.Commands.Rules, policy.CommandRule{Text: fmt.Sprint(i), Examples: func() [][]string {
			asked++
			cancel()
			return nil
		}})
	}
	if _, err := policy.Widenings(ctx, &policy.Policy{}, after); err == nil || asked != 1 {
		t.Errorf("asked about %d rules, and ended with %v", asked, err)
	}
}

func spell(rules policy.FileRules) (text string) {
	for _, r := range rules {
		text += fmt.Sprintf("[%s %s %s] ", r.Verdict, r.Ops, r.Pattern)
	}
	return text
}

func TestDiffNamesWhatChanged(t *testing.T) {
	readAll := rule(policy.Read, policy.Allow, "")
	denying := func(glob string) policy.Policy {
		return policy.Policy{Files: policy.FileRules{readAll, rule(policy.Read, policy.Deny, glob)}}
	}
	hosts := func(rules ...policy.HostRule) policy.Policy {
		return policy.Policy{Network: policy.Network{Mode: policy.NetworkFiltered, Hosts: rules}}
	}
	subdomains := policy.HostRule{Host: "*.a.com", Verdict: policy.Allow}
	server := func(command string) policy.Policy {
		return policy.Policy{Escapes: []policy.Escape{{Kind: policy.MCPServer, Name: "docs", Identity: command}}}
	}
	for _, c := range []struct {
		before, after policy.Policy
		wider         string
	}{
		{denying("w/*.{pem,key}"), denying("w/*.pem"), "read /w/*.{pem,key}"},
		{denying("w/[0-4]"), denying("w/[0-3]"), "read /w/[0-4]"},
		{denying("w/**/k"), denying("w/k"), "read /w/**/k"},
		{denying("w/k"), denying("w"), ""},
		{hosts(subdomains, policy.HostRule{Host: "x.a.com", Port: 22}), hosts(subdomains), "connect x.a.com:22"},
		{hosts(subdomains), hosts(subdomains, policy.HostRule{Host: "x.a.com", Verdict: policy.Allow}), ""},
		{policy.Policy{}, policy.Policy{Network: policy.Network{Mode: policy.NetworkOpen}}, "connect any host"},
		{server("a"), server("b"), "outside the sandbox MCP server docs"},
		{policy.Policy{Environment: policy.Environment{{Action: policy.EnvDrop, Names: []string{"AWS_*"}}}}, policy.Policy{}, "environment AWS_*"},
	} {
		var got []string
		for _, difference := range policy.Wider(policy.Diff(&c.before, &c.after)) {
			got = append(got, difference.Area+" "+difference.Subject)
		}
		if strings.Join(got, "; ") != c.wider {
			t.Errorf("wider: %q, want %q", got, c.wider)
		}
		if c.before.Digest() == c.after.Digest() {
			t.Errorf("the change to %q left the digest alone", c.wider)
		}
	}
}
