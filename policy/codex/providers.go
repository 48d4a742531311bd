package codex

import (
	"cmp"
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

var (
	// reservedProviders cannot be redefined, and bedrockProviders only in part.
	reservedProviders = []string{"openai", "ollama", "lmstudio"}
	bedrockProviders  = []string{"amazon-bedrock", "amazon-bedrock-runtime"}
)

func (l *loader) providerNames() []string {
	return slices.Concat(keysOf(l.config.Get("model_providers")), keysOf(l.requirements.Get("model_providers")), reservedProviders, bedrockProviders)
}

func (l *loader) checkProviders() {
	for _, provider := range l.config.Get("model_providers").Members() {
		if provider.Is(syntax.Table) {
			l.checkProvider(provider)
		}
	}
	chosen := l.config.Get("model_provider")
	if !chosen.Is(syntax.String) || l.isBroken(chosen) {
		return
	}
	if names := l.providerNames(); !slices.Contains(names, chosen.Text) && configDialect.Catalogue().Key(chosen.Key).Value(chosen.Text) == nil {
		l.refuse(l.at(chosen), "No model provider is called %s. Define it under [model_providers], or use one of %s.",
			quote(secret.Redact(chosen.Text)), listOf(names)).local(l.isShared(chosen))
	}
}

func (l *loader) checkProvider(provider *syntax.Node) {
	name := provider.Get("name")
	switch {
	case slices.Contains(reservedProviders, provider.Key):
		l.refuse(l.atKey(provider), "%s is a built-in provider and cannot be redefined. Give yours another name, such as %s, and select it with model_provider.",
			quote(provider.Key), quote(provider.Key+"-custom"))
		return
	case slices.Contains(bedrockProviders, provider.Key):
		l.checkBedrock(provider)
	case provider.Get("aws") != nil:
		l.refuse(l.atKey(provider.Get("aws")), "aws is only for the providers %s. Remove it.", listOf(bedrockProviders))
	case (name == nil || name.Is(syntax.String) && isBlank(name.Text)) && !l.isBroken(provider):
		l.refuse(l.atKey(cmp.Or(name, provider)), "The provider %s needs a name that is not blank.", quote(provider.Key)).local(l.isShared(provider)).
			fix("Name it "+quote(provider.Key), set(provider.Key, "model_providers", provider.Key, "name"))
	}
	l.refuseBeside(provider, "auth", "env_key", "experimental_bearer_token", "requires_openai_auth")
	if command := provider.Get("auth", "command"); command.AsString() != "" && isBlank(command.Text) {
		l.refuse(l.at(command), "The command must not be blank.")
	}
	l.checkGateway(provider)
}

func (l *loader) checkBedrock(provider *syntax.Node) {
	known := configDialect.Catalogue().Key("model_providers").Rest
	for _, member := range provider.Members() {
		isDefault := member.IsFalse() || member.Key == "wire_api" || member.Key == "name" && member.Text == ""
		if !isDefault && known.Key(member.Key) != nil && !slices.Contains([]string{"base_url", "auth", "http_headers", "aws"}, member.Key) {
			l.refuse(l.atKey(member), "Of the built-in provider %s, only base_url, auth, http_headers and aws can be changed. Remove %s.", quote(provider.Key), member.Key).
				fix("Remove "+member.Key, remove(member))
		}
	}
}

func (l *loader) checkGateway(provider *syntax.Node) {
	gateway := provider.Get("gateway_oauth")
	if !gateway.Is(syntax.Table) || l.isBroken(gateway) {
		return
	}
	login := []*syntax.Node{gateway.Get("authorization_url"), gateway.Get("token_url"), gateway.Get("client_id")}
	if exports := gateway.Get("credential_export") != nil; exports && cmp.Or(login...) != nil || !exports && slices.Contains(login, nil) {
		l.refuse(l.atKey(gateway), "gateway_oauth needs either credential_export, or all of authorization_url, token_url and client_id.")
	}
	l.refuseWithout(provider, "gateway_oauth", "base_url")
	l.refuseWithout(gateway, "credential_export", "delivery")
}
