package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// checkConfig records the refusals that span several keys. Codex judges the merged config.
func (l *loader) checkConfig() {
	l.checkRequirements()
	l.checkProviders()
	for _, server := range l.config.Get("mcp_servers").Members() {
		l.checkServer(server)
	}
	for _, profile := range l.definedProfiles.Members() {
		if isBuiltInName(profile.Key) {
			l.refuse(l.atKey(profile), "Names that start with a colon are reserved for the built-in profiles. To build on one, use another name and extends = %s.", quote(profile.Key))
		}
		l.checkInterception(profile.Get("network", "mitm"))
	}
	l.checkDeniedDomains()
	l.checkStartupFiles()
	l.checkFeatures()
	for _, s := range l.stack {
		l.checkFilters(s.root.Get(environmentKey))
	}
	l.refuseWithout(l.config.Get("mcp_enterprise_managed_auth", "idp"), "token_endpoint_auth_method", "client_secret")
	for _, preset := range l.config.Get("tui", "presets").Members() {
		if len(preset.Key) != 1 || preset.Key < "0" || preset.Key > "9" {
			l.refuse(l.atKey(preset), "The key of a preset must be one digit.")
		}
	}
}

// refuseWithout refuses a key of a table that lacks the key which it needs.
func (l *loader) refuseWithout(table *syntax.Node, key, needed string) {
	if node := table.Get(key); node != nil && table.Get(needed) == nil {
		l.refuse(l.atKey(node), "%s needs %s beside it.", dotted(node), needed).local(l.isShared(node))
	}
}

func (l *loader) checkDeniedDomains() {
	settings := []*syntax.Node{l.profile.Get("network")}
	if feature, _ := l.proxyFeature(); l.policy.Network.Mode == policy.NetworkFiltered {
		settings = append(settings, feature)
	}
	for _, table := range settings {
		for _, domain := range table.Get("domains").Members() {
			if key := strings.TrimSpace(domain.Key); domain.AsString() == "deny" && (key == "*" || key == "**.*") {
				l.refuse(l.atKey(domain), `"*" cannot be denied. Remove the line: the proxy already blocks every host that is not allowed.`).fix("Remove this entry", remove(domain))
			}
		}
	}
}

func (l *loader) checkInterception(mitm *syntax.Node) {
	version2 := mitm.Get("version") != nil
	needsVersion := func(nodes ...*syntax.Node) {
		if node := cmp.Or(nodes...); node != nil && !version2 {
			l.refuse(l.atKey(node), "%s needs version = 2 in the mitm table.", node.Key)
		}
	}
	for _, action := range mitm.Get("actions").Members() {
		operations := 0
		for _, operation := range action.Members() {
			operations += len(operation.Children)
		}
		if operations == 0 && !l.isBroken(action) {
			l.refuse(l.atKey(action), "The action %s does nothing. Give it an operation, or remove it.", quote(action.Key))
		}
		needsVersion(action.Get("body_secret_substitution"), action.Get("aws_sigv4"))
		for _, header := range action.Get("inject_request_headers").Elements() {
			needsVersion(header.Get("placeholder"))
		}
	}
	for _, hook := range mitm.Get("hooks").Members() {
		needsVersion(hook.Get("ports"), hook.Get("schemes"))
	}
}

// checkStartupFiles tries the files that Codex reads before it starts.
func (l *loader) checkStartupFiles() {
	for _, key := range [...]string{"model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json"} {
		node := l.config.Get(key)
		if !node.Is(syntax.String) {
			continue
		}
		name := l.locate(node)
		l.usePath(node, name, policy.Mentions)
		var why string
		switch file, err := l.Files.Read(name); {
		case errors.Is(err, files.ErrTooLarge):
		case errors.Is(err, fs.ErrNotExist):
			why = "does not exist"
		case err != nil:
			why = "cannot be read: " + err.Error()
		case isBlank(file.Text):
			why = "is empty"
		case key == "model_catalog_json" && !files.Derive(file, key, func() bool { return json.Valid([]byte(file.Text)) }):
			why = "is not JSON"
		}
		if why != "" {
			l.refuse(l.at(node), "%s %s. A relative path starts at the folder of this file, and variables are not expanded.", l.show(name), why).local(true)
		}
	}
}

func (l *loader) checkFeatures() {
	features := l.config.Get("features")
	if budget := features.Get("rollout_budget"); (budget.IsTrue() || budget.Get("enabled").IsTrue()) && budget.Get("limit_tokens") == nil && budget.Get("limit_budget") == nil {
		l.refuse(l.atKey(budget), "features.rollout_budget needs limit_tokens or limit_budget when it is enabled.")
	}
	if landlock := features.Get("use_legacy_landlock"); landlock.IsTrue() && l.OS == policy.Linux && !l.policy.Files.Unrestricted(policy.Write) {
		forgetProblems(l.sourceOf(landlock).Layer, landlock)
		l.cannotStart(l.atKey(landlock), "%s: the old Landlock sandbox can no longer enforce Codex's policies, so each one fails. Remove this setting.", noCommandStarts).fix("Remove it", remove(landlock))
	}
	agents := features.Get("multi_agent_v2")
	wait := func(key string, fallback int64) int64 {
		if value, ok := agents.Get(key).Int(); ok {
			return value
		}
		return fallback
	}
	if usual := wait("default_wait_timeout_ms", 30_000); usual < wait("min_wait_timeout_ms", 10_000) || usual > wait("max_wait_timeout_ms", 3_600_000) {
		if node := cmp.Or(agents.Get("default_wait_timeout_ms"), agents); !l.isBroken(agents) {
			l.refuse(l.atKey(node), "default_wait_timeout_ms (30000 unless set) must lie between min_wait_timeout_ms (10000 unless set) and max_wait_timeout_ms.")
		}
	}
}

func (l *loader) checkFilters(table *syntax.Node) {
	filters := table.Get("filters").Members()
	l.refuseBeside(table, "filters", "exclude", "include_only")
	seen := map[string]*syntax.Node{}
	for _, filter := range filters {
		name := strings.ToLower(filter.Key)
		if first := seen[name]; first != nil {
			l.refuse(l.atKey(filter), "Filters ignore case, so this one repeats %s. Keep one of them.", quote(first.Key)).because(l.atKey(first), "first written here")
		}
		seen[name] = filter
	}
}
