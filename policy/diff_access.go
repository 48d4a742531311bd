package policy

import (
	"slices"
	"strings"
)

// unlistedPort is one that no rule names.
const unlistedPort = -1

func (d *differ) hosts() {
	before, after := &d.before.Network, &d.after.Network
	was, is := before.indexed(), after.indexed()
	compare := func(subject, host string, port int, origin Origin) {
		d.addVerdicts("connect", subject, was(host, port), is(host, port), origin)
	}
	compare("any host", Anything, unlistedPort, after.Origin)
	removed, added := unshared(before.Hosts, after.Hosts, func(r *HostRule) HostRule {
		return HostRule{Host: r.Host, Port: r.Port, Verdict: r.Verdict}
	})
	ports := []int{unlistedPort}
	for _, rule := range slices.Concat(before.Hosts, after.Hosts) {
		if rule.Port != 0 && !slices.Contains(ports, rule.Port) {
			ports = append(ports, rule.Port)
		}
	}
	// Unless the mode or a wildcard changed, a rule that both have decides as it did.
	suspects := slices.Concat(added, removed)
	if before.Mode != after.Mode || slices.ContainsFunc(suspects, (*HostRule).IsWildcard) {
		for _, rule := range slices.Concat(after.Hosts, before.Hosts) {
			suspects = append(suspects, &rule)
		}
	}
	for _, rule := range suspects {
		for _, port := range ports {
			if rule.Port == 0 || rule.Port == port {
				compare(rule.String(), rule.Sample(), port, rule.Origin)
			}
		}
	}
}

// indexed returns Decide's verdict, for many questions.
func (n *Network) indexed() func(host string, port int) Verdict {
	index := HostIndex{Rules: n.Hosts}
	return func(host string, port int) Verdict {
		few := *n
		few.Hosts = index.Candidates(NormalizeHost(host))
		return few.Decide(host, port).Verdict
	}
}

func (d *differ) commands() {
	compare := func(subject string, argv []string, origin Origin) {
		before, after := d.before.judge(argv), d.after.judge(argv)
		d.add(Difference{"run", subject, before.String(), after.String(), after.exceeds(before), origin})
	}
	compare("any command", []string{Anything}, d.after.Approval.Origin)
	type ruleKey struct {
		text        string
		verdict     Verdict
		unsandboxed bool
	}
	removed, added := unshared(d.before.Commands.Rules, d.after.Commands.Rules, func(r *CommandRule) ruleKey {
		return ruleKey{r.Text, r.Verdict, r.Unsandboxed}
	})
	// A rule that was lifted can bare others that it used to hide.
	suspects := slices.Concat(added, removed)
	if slices.ContainsFunc(removed, func(r *CommandRule) bool { return r.Verdict != Allow }) {
		for i := range d.after.Commands.Rules {
			suspects = append(suspects, &d.after.Commands.Rules[i])
		}
	}
	for _, rule := range suspects {
		for _, argv := range rule.Examples() {
			compare(rule.Text, argv, rule.Origin)
		}
	}
}

func (c CommandDecision) String() string {
	if c.Unsandboxed && c.Verdict != Deny {
		return c.Verdict.String() + ", outside the sandbox"
	}
	return c.Verdict.String()
}

func (c CommandDecision) exceeds(other CommandDecision) bool {
	return c.Verdict > other.Verdict || c.Verdict != Deny && c.Unsandboxed && !other.Unsandboxed
}

func (d *differ) environment() {
	before, after := d.before.Environment, d.after.Environment
	compare := func(subject, name string, origin Origin) {
		was, is := before.Passes(name), after.Passes(name)
		d.add(Difference{"environment", subject, passage(was), passage(is), is, origin})
	}
	compare("any variable", Anything, Default)
	fill := strings.NewReplacer("*", Anything, "?", "\x01")
	for _, step := range slices.Concat(after, before) {
		for _, name := range step.Names {
			if step.Action != EnvSet {
				compare(name, fill.Replace(name), step.Origin)
			}
		}
	}
	// A value can load code into every command, as LD_PRELOAD or PATH do.
	sets := func(steps Environment) Environment {
		return slices.DeleteFunc(slices.Clone(steps), func(s EnvStep) bool { return s.Action != EnvSet || s.Origin.Name == BuiltIn.Name })
	}
	removed, added := unshared(sets(before), sets(after), func(s *EnvStep) [2]string { return [2]string{s.Names[0], s.Value} })
	for _, step := range added {
		d.add(Difference{"environment", step.Names[0], "as it was", "set", true, step.Origin})
	}
	for _, step := range removed {
		if !slices.ContainsFunc(added, func(s *EnvStep) bool { return s.Names[0] == step.Names[0] }) {
			d.add(Difference{"environment", step.Names[0], "set", "not set", false, step.Origin})
		}
	}
}

func passage(passes bool) string {
	if passes {
		return "passed"
	}
	return "withheld"
}
