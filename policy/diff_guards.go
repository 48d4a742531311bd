package policy

// guards compares the strictest guard of each name.
func (d *differ) guards() {
	strictest := func(guards []Guard) map[string]Verdict {
		verdicts := make(map[string]Verdict, len(guards))
		for _, guard := range guards {
			if known, ok := verdicts[guard.Name]; !ok || guard.Verdict < known {
				verdicts[guard.Name] = guard.Verdict
			}
		}
		return verdicts
	}
	state := func(verdicts map[string]Verdict, name string) (Verdict, string) {
		if verdict, ok := verdicts[name]; ok {
			return verdict, verdict.String()
		}
		return Allow, "no rule"
	}
	before, after := strictest(d.before.Guards), strictest(d.after.Guards)
	for _, guards := range [...][]Guard{d.after.Guards, d.before.Guards} {
		for _, guard := range guards {
			was, wasText := state(before, guard.Name)
			is, isText := state(after, guard.Name)
			d.add(Difference{Area: "use", Subject: guard.Name, Before: wasText, After: isText, Wider: is > was, Origin: guard.Origin})
		}
	}
}
