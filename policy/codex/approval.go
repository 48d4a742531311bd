package codex

import (
	"cmp"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// The approval policies. Codex also has "untrusted", which only a trust entry, a requirement or
// the app server can choose.
const (
	onRequest = "on-request"
	granular  = "granular"
	never     = "never"
)

// approval is the approval policy in force.
type approval struct {
	name   string
	origin policy.Origin
	// switches is the table of a granular policy.
	switches *syntax.Node
}

func (l *loader) lowerApproval() {
	l.approval = l.allowedApproval(l.configuredApproval())
	a := l.approval
	lowered := policy.Approval{Setting: policy.Setting{Value: a.name, Origin: a.origin}, Leniency: 1}
	switch reviewer := l.reviewer(); {
	case a.name == never:
		lowered.Leniency = 3
	case reviewer == "auto_review" || reviewer == "guardian_subagent":
		lowered.Value, lowered.Leniency = a.name+", answered by a model", 2
	case a.name == untrusted:
		lowered.Leniency = 0
	}
	l.policy.Approval = lowered
}

func (l *loader) configuredApproval() approval {
	node, level := cmp.Or(l.sandboxPolicy.Get("approvalPolicy"), l.config.Get("approval_policy")), l.trustLevel()
	switch {
	case l.Access == format.FullAccess:
		return approval{name: never, origin: l.Access.Origin()}
	case l.Access != "":
		return approval{name: onRequest, origin: l.Access.Origin()}
	case node != nil:
		return approval{approvalName(node), l.at(node), node.Get(granular)}
	case level.AsString() == untrusted:
		return approval{name: untrusted, origin: l.at(level)}
	}
	return approval{name: onRequest, origin: policy.Default}
}

// approvalName reads a value of approval_policy. "on-failure" is an alias of "on-request".
func approvalName(node *syntax.Node) string {
	switch name := node.AsString(); {
	case node.Is(syntax.Table):
		return granular
	case name == never || name == untrusted:
		return name
	}
	return onRequest
}
