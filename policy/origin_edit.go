package policy

import "github.com/sbx-ls/sbx-ls/internal/syntax"

// Rewrite returns the remedy that gives the origin's node another string, which is no secret.
func (o Origin) Rewrite(value string) Remedy {
	return Edit("Change to "+value, o.Path(), syntax.Replace{Node: o.Node, Value: value})
}

// Removal returns the remedy that deletes the origin's node.
func (o Origin) Removal() Remedy {
	return Edit("Remove this entry", o.Path(), syntax.Remove{Node: o.Node})
}

// ShadowedHost is the remark on an allowed host that a deny covers whole, where a deny always wins.
func ShadowedHost(allow, deny HostRule) Remark {
	remark := Remark{
		Origin: allow.Origin, Cause: deny.Origin, CauseNote: "denied here",
		Message: "This entry has no effect: `" + deny.String() + "` is denied, and a deny always wins. Narrow or remove the deny.",
	}
	if allow.Origin.Node != nil {
		remark.Remedies = []Remedy{allow.Origin.Removal().AsChoice()}
	}
	return remark
}
