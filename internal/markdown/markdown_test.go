package markdown

import "testing"

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range [][2]string{
		{Code("a`b"), "`` a`b ``"},
		{Code("a\n# b"), "`a\\n# b`"},
		{Cell(Code("a|b")), "`a\\|b`"},
		{Text("![x](y) <b> *z*"), `!\[x\](y) \<b\> \*z\*`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
