package seatbelt_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/seatbelt"
	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

var (
	decisions = flag.Int("decisions", 10_000, "how many decisions each property test compares")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random policy")
)

const proxyPort = 3128

// evaluated is a generated profile, read back by the evaluator.
type evaluated struct {
	*seatbelt.Profile
	compiled *sbpl.Profile
	t        testing.TB
}

func evaluate(t testing.TB, profile *seatbelt.Profile, source string) evaluated {
	t.Helper()
	compiled := sbpl.Compile(&sbpl.File{Path: "generated.sb", Text: source}, sbpl.Options{Params: profile.ParamValues()})
	if failure := compiled.Failure(); failure != nil {
		t.Fatalf("%s: %s\n%s\n%q", failure.At, failure.Message, source, profile.Params)
	}
	return evaluated{profile, compiled, t}
}

func (e evaluated) decide(query sbpl.Query) sbpl.Decision {
	decision, err := e.compiled.Decide(query)
	if err != nil {
		e.t.Fatal(err)
	}
	return decision
}

func (e evaluated) verdict(operation, target, vnodeType string) sbpl.Verdict {
	return e.decide(sbpl.Query{Operation: operation, Target: target, VnodeType: vnodeType}).Verdict
}

// dice makes the random parts of policies and probes.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) chance(oneIn int) bool { return d.IntN(oneIn) == 0 }

// name is a path component. Most come from a few, so that rules overlap.
func (d dice) name() string {
	if !d.chance(4) {
		return pick(d, "a", "a", "b", "ab", "src", ".git", ".env", "k.pem")
	}
	return pick(d, "A", "SRC", ".codex", ".claude", "hooks", "config", ".bashrc", "a b", `q"q`, `b\s`, "n\nl", "; (allow default)",
		`") (allow default) ("`, "a.b", "aXb", "(x)", "x+", "$^", "a|b", "[id]", "{a,b}", "*", "é", "É", "日本語", "שלום", "-", "]", "^", `\`, "a=b")
}

func (d dice) relativePath() string {
	name := d.name()
	for d.chance(2) {
		name += "/" + d.name()
	}
	return name
}

func (d dice) glob() string {
	var components []string
	for range 1 + d.IntN(3) {
		components = append(components, pick(d, "*", "**", "**", "*.pem", ".e*", "?", "a?", "[ab]", "[!a]", "[a-c]*", "[A-Z]", `[\]^-]`, `[\\a]`,
			"[é]", "{a,src}", "{*.pem,b/*}", "a**", "*é*", policy.QuoteGlob(d.name()), policy.QuoteGlob(d.name())))
	}
	return strings.Join(components, "/")
}

// probe is a path at, beside, above or below the boundary of a rule.
func (d dice) probe(p *policy.Policy) string {
	if len(p.Files) == 0 {
		return "/" + d.relativePath()
	}
	rule := pick(d, p.Files...)
	pattern := pick(d, append([]policy.Pattern{rule.Pattern}, rule.Except...)...)
	name := pattern.Base
	if pattern.Glob != "" {
		for component := range strings.SplitSeq(pick(d, pattern.Alternatives()...), "/") {
			if strings.ContainsAny(component, "*?[") && d.chance(2) {
				component = d.name()
			}
			name = path.Join(name, strings.NewReplacer("**", d.relativePath(), "*", pick(d, "", "k"), "?", "b", `\\`, `\`, `\`, "").Replace(component))
		}
	}
	return path.Clean(pick(d, name, name, path.Dir(name), name+"x", name+"/"+d.name(), name+"/"+d.relativePath(),
		path.Dir(name)+"/"+d.name(), path.Dir(name)+"/"+strings.ToUpper(path.Base(name))))
}

// tally counts the decisions compared, and those of them that one side does not know.
type tally struct{ compared, denied, unknown, renames int }

// agree checks that the profiles of random policies decide as the policies do.
func agree(t *testing.T, random func(d dice) (*policy.Policy, policy.Disk)) {
	var count tally
	policies, refused := 0, 0
	for seed := *firstSeed; count.compared < *decisions; seed++ {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		p, disk := random(d)
		profile, err := seatbelt.Generate(p, seatbelt.Options{ProxyPort: proxyPort, Disk: disk})
		policies++
		if (err != nil) != (p.Blocker() != nil) {
			t.Fatalf("seed %d: the fault is %v, and the error %v", seed, p.Blocker(), err)
		}
		if err != nil {
			if refused++; refused > 20+policies/2 {
				t.Fatalf("most policies are refused: %v", err)
			}
			continue
		}
		c := comparison{evaluate(t, profile, pick(d, profile.Text, profile.Annotated)), p, disk, &count}
		for range 40 {
			if name := p.OS.Resolve(disk, d.probe(p)); !isStartupPath(name) {
				c.compareFile(seed, name)
				c.compareRenames(seed, name)
			}
		}
		c.compareNetwork(seed)
	}
	t.Logf("%d policies (%d refused): %+v", policies, refused, count)
	if count.unknown > count.compared/8 || count.denied < count.compared/10 || count.renames == 0 {
		t.Errorf("the probes prove little: %+v", count)
	}
}

// isStartupPath reports whether the base policy opens a path so that programs can start.
func isStartupPath(name string) bool { return name == "/" || files.Within(name, "/dev") }

type comparison struct {
	evaluated
	policy *policy.Policy
	disk   policy.Disk
	count  *tally
}

func (c comparison) fail(seed uint64, format string, args ...any) {
	c.t.Fatalf("seed %d: %s\n%s\n%q", seed, fmt.Sprintf(format, args...), c.Annotated[strings.Index(c.Annotated, ";;; Reading"):], c.Params)
}

func enforced(verdict policy.Verdict) sbpl.Verdict {
	if verdict == policy.Allow {
		return sbpl.Allow
	}
	return sbpl.Deny
}

func (c comparison) compareFile(seed uint64, name string) {
	for operation, op := range map[string]policy.Op{"file-read-data": policy.Read, "file-write-data": policy.Write} {
		// The rules speak of a volume that heeds case, and Decide of any volume.
		for ignoreCase, want := range map[bool]policy.Verdict{false: c.policy.Files.Verdict(c.disk, op, name), true: c.policy.Decide(c.disk, op, name).Verdict} {
			got := c.decide(sbpl.Query{Operation: operation, Target: name, IgnoreCase: ignoreCase})
			c.count.compared++
			switch {
			case ignoreCase && want == policy.Unknown, got.Verdict == sbpl.Unknown && concernsOtherScripts(got):
				c.count.unknown++
			case got.Verdict != enforced(want):
				c.fail(seed, "%s %q, ignoring case %v: the policy says %s, the profile %s at %s: %s", operation, name, ignoreCase, want, got.Verdict, got.At, got.Reason)
			case got.Verdict == sbpl.Deny:
				c.count.denied++
			}
		}
	}
	if c.policy.Files.Verdict(c.disk, policy.Write, name) != policy.Allow {
		for _, operation := range []string{"file-write-create", "file-write-unlink", "file-write-mode"} {
			if c.verdict(operation, name, "REGULAR-FILE") == sbpl.Allow {
				c.fail(seed, "%s %q is allowed, and the policy denies writes", operation, name)
			}
		}
	}
}

// concernsOtherScripts recognises the two open questions about characters beyond ASCII.
func concernsOtherScripts(d sbpl.Decision) bool {
	return strings.Contains(d.Reason, "bytes or characters") || strings.Contains(d.Reason, "outside ASCII")
}

// compareRenames checks that what a rule protects cannot be moved, alone or with a folder above it.
func (c comparison) compareRenames(seed uint64, name string) {
	for _, op := range []policy.Op{policy.Read, policy.Write} {
		rule := c.policy.Files.Match(c.disk, op, name)
		if rule == nil || rule.Verdict == policy.Allow {
			continue
		}
		for moved := name; moved != "/"; moved = path.Dir(moved) {
			// Below the path that a rule names, or below a **, a folder carries its protection along.
			if moved != name && (strings.Contains(rule.Pattern.Glob, "**") && moved != rule.Pattern.Base && files.Within(moved, rule.Pattern.Base) ||
				rule.Pattern.Covers(c.disk, moved)) {
				continue
			}
			c.count.renames++
			if c.verdict("file-write-unlink", moved, "DIRECTORY") == sbpl.Allow {
				c.fail(seed, "%q can be renamed, which moves %q away from the %s rule for %s", moved, name, op, rule.Pattern)
			}
		}
	}
}

// compareNetwork checks direct connections. A filtered network admits only those to its proxy.
func (c comparison) compareNetwork(seed uint64) {
	direct := *c.policy
	if direct.Network.Mode == policy.NetworkFiltered {
		direct.Network.Mode, direct.Network.Hosts = policy.NetworkOff, nil
		direct.Network.LocalPorts = append([]int{proxyPort}, direct.Network.LocalPorts...)
	}
	for _, host := range []string{"example.com", "192.0.2.1", "127.0.0.1", "127.0.0.2", "[::1]"} {
		for _, port := range []int{443, 8080, proxyPort} {
			c.count.compared++
			want := direct.DecideHost(host, port).Verdict
			if got := c.verdict("network-outbound", fmt.Sprintf("%s:%d", host, port), ""); got != enforced(want) {
				c.fail(seed, "connecting to %s:%d: the policy says %s, the profile %s", host, port, want, got)
			}
		}
	}
}

func (d dice) pattern() policy.Pattern {
	pattern := policy.Tree(pick(d, "/", "/sbx/"+d.name(), "/sbx/"+d.name(), "/sbx/"+d.relativePath(), "/sbx/a/"+d.relativePath(), "/sbx/a"))
	if d.chance(3) {
		pattern.Glob, pattern.FoldCase = d.glob(), d.chance(4)
	}
	pattern.Exact = d.chance(6)
	return pattern
}

// rules is a policy that no format need be able to express.
func (d dice) rules() *policy.Policy {
	p := &policy.Policy{Agent: pick(d, policy.Codex, policy.Srt), OS: policy.MacOS, Home: "/sbx/a"}
	p.Network = policy.Network{Mode: policy.NetworkMode(d.IntN(3)), LocalBinding: d.chance(4), LocalPorts: pick(d, nil, []int{8080})}
	for range d.IntN(12) {
		rule := policy.FileRule{
			Ops:     pick(d, policy.Read, policy.Write, policy.ReadWrite),
			Verdict: pick(d, policy.Allow, policy.Allow, policy.Allow, policy.Deny, policy.Deny, policy.Ask),
			Pattern: d.pattern(),
			Origin:  pick(d, policy.BuiltIn, policy.Origin{Name: d.name()}),
			Why:     d.name(),
		}
		for d.chance(5) {
			rule.Except = append(rule.Except, d.pattern())
		}
		p.Files = append(p.Files, rule)
	}
	return p
}

func TestProfilesAgreeWithRandomRules(t *testing.T) {
	agree(t, func(d dice) (*policy.Policy, policy.Disk) { return d.rules(), emptyDisk{} })
}

// emptyDisk has nothing on it.
type emptyDisk struct{}

func (emptyDisk) Resolve(name string) string { return name }
func (emptyDisk) Kind(string) files.Kind     { return files.Missing }
func (emptyDisk) Links(string) []string      { return nil }
func (emptyDisk) Scan(string) []files.Entry  { return nil }
