package bwrap

import (
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

func grant(ops policy.Op, name string) policy.FileRule {
	return policy.FileRule{Ops: ops, Verdict: policy.Allow, Pattern: policy.Tree(name)}
}

func deny(ops policy.Op, name string) policy.FileRule {
	return policy.FileRule{Ops: ops, Verdict: policy.Deny, Pattern: policy.Tree(name)}
}

func denyGlob(base, glob string) policy.FileRule {
	return policy.FileRule{Ops: policy.ReadWrite, Pattern: policy.Pattern{Base: base, Glob: glob, Needs: policy.NeedsFile}}
}

// workspacePolicy reads everything and writes the workspace, before any further rules.
func workspacePolicy(tree *testkit.Tree, rules ...policy.FileRule) *policy.Policy {
	base := policy.FileRules{grant(policy.Read, "/"), grant(policy.ReadWrite, tree.Workspace)}
	return &policy.Policy{OS: policy.Linux, Home: tree.Home, Workspace: tree.Workspace, Files: append(base, rules...)}
}
