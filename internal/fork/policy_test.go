package fork

import (
	"math/rand/v2"
	"path"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

func TestEachPathInAForkIsTreatedAsItsTwin(t *testing.T) {
	const from, to = "/a/b", "/b/a/work"
	random := rand.New(rand.NewPCG(1, 2))
	join := func(least, most int, parts ...string) (name string) {
		for range least + random.IntN(most-least+1) {
			name = path.Join(name, parts[random.IntN(len(parts))])
		}
		return name
	}
	pattern := func() policy.Pattern {
		return policy.Pattern{
			Base: "/" + join(0, 3, "a", "b"), Glob: join(0, 4, "a", "b", "*", "**", "{a,b/a}"),
			Exact: random.IntN(4) == 0, MaxDepth: max(0, random.IntN(8)-3),
		}
	}
	for range 5000 {
		p := &policy.Policy{Workspace: from}
		for range 1 + random.IntN(4) {
			rule := policy.FileRule{Ops: policy.Op(1 + random.IntN(3)), Verdict: policy.Verdict(3 * random.IntN(2)), Pattern: pattern()}
			if random.IntN(4) == 0 {
				rule.Except = []policy.Pattern{pattern()}
			}
			p.Files = append(p.Files, rule)
		}
		moved := Move(p, from, to)
		for range 10 {
			name := join(1, 3, "a", "b", "c")
			for _, op := range []policy.Op{policy.Read, policy.Write} {
				if got, want := moved.Files.Verdict(nil, op, to+"/"+name), p.Files.Verdict(nil, op, from+"/"+name); got != want {
					t.Fatalf("%v %s: got %v, want %v, under %#v", op, name, got, want, p.Files)
				}
			}
			if moved.Files.Verdict(nil, policy.Write, from+"/"+name) != policy.Deny {
				t.Fatalf("%s is writable in the original", name)
			}
		}
	}
}
