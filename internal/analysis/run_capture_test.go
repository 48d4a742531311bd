package analysis

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestChunksNeverSplitACharacter(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(1, 2)), strings.Repeat("aé語😀", 200)
	c := &capture{kept: tail{limit: MaxKeptOutput}, fresh: tail{limit: MaxOutputChunk}}
	var joined string
	for rest := whole; rest != ""; {
		size := min(len(rest), 1+random.IntN(5))
		_, _ = c.Write([]byte(rest[:size]))
		rest = rest[size:]
		joined += c.take(&c.fresh, rest == "")
	}
	if kept := c.take(&c.kept, true); joined != whole || kept != whole {
		t.Errorf("streamed %q, kept %q", joined, kept)
	}
}
