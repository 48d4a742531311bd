package boundary

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// publishers returns a program's publishing subcommands, separated by commas. Their words may hold
// wildcards, and "..." stands for any words.
func publishers(program string) string {
	switch program {
	case "npm":
		return "publish,pu,pub,publ,publi,publis,unpublish,deprecate,dist-tag add,dist-tag rm"
	case "pnpm":
		return "publish,unpublish,recursive publish"
	case "yarn", "yarnpkg":
		return "publish,npm publish,workspace * publish,workspace * npm publish,workspaces foreach ... publish"
	case "bun", "deno", "jsr", "lerna", "changeset", "vsce", "ovsx", "poetry", "uv", "hatch", "flit", "pdm", "rye", "wasm-pack":
		return "publish"
	case "cargo":
		return "publish,yank"
	case "maturin":
		return "publish,upload"
	case "twine", "cabal", "stack", "anaconda", "conan":
		return "upload"
	case "gem":
		return "push,pus,yank"
	case "docker", "podman", "nerdctl", "buildah", "docker-compose":
		return "push,image push,manifest push,compose push,plugin push,compose publish,buildx imagetools create"
	case "helm", "oras", "crane", "nuget":
		return "push"
	case "skopeo":
		return "copy,sync"
	case "gh", "glab":
		return "release create,release new,release upload,release edit,release delete,release delete-asset,gist create,gist new"
	case "dotnet":
		return "nuget push"
	case "dart", "flutter":
		return "pub publish"
	case "mix":
		return "hex.publish"
	case "pod":
		return "trunk push,repo push"
	case "goreleaser":
		return "release,publish"
	case "mvn", "mvnw":
		return "... deploy,... deploy:*,... release:perform"
	case "gradle", "gradlew", "sbt":
		return "... publish,... *:publish,... publishSigned,... publishPlugins,... publish*Repository,... publishToMavenCentral,... publishToSonatype"
	}
	return ""
}

func (g *gate) publishing(program string, args []shell.Word) {
	subcommands := publishers(program)
	if subcommands == "" {
		return
	}
	words := texts(args)
	if end := slices.Index(words, "--"); end > 0 {
		words = words[:end]
	}
	if slices.Contains(words, "--help") || rehearses(program, words) {
		return
	}
	starts := func(subcommand string) bool { return startsWith(texts(args), strings.Fields(subcommand)) }
	switch {
	case slices.ContainsFunc(strings.Split(subcommands, ","), starts) || pushesBuild(program, words):
		g.ask("`" + program + "` would publish, which cannot be taken back")
	case len(args) > 0 && computed(args[0]) && !strings.HasPrefix(args[0].Text, "-"):
		g.ask("the shell computes the subcommand of `" + program + "`, which may publish")
	}
}

// startsWith reports whether a subcommand's words are the first operands. We do not know which
// options take a value, so the word after an option may count or not.
func startsWith(args, subcommand []string) bool {
	// reached[i] means that the arguments so far can be read as the first i words.
	reached := make([]bool, len(subcommand)+1)
	reached[0] = true
	mayBeValue := false
	for _, arg := range args {
		isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		for i := len(subcommand) - 1; i >= 0 && !isOption; i-- {
			if !reached[i] {
				continue
			}
			if subcommand[i] == "..." {
				reached[i+2] = reached[i+2] || policy.MatchWildcards(subcommand[i+1], arg)
				continue
			}
			reached[i+1] = reached[i+1] || policy.MatchWildcards(subcommand[i], arg)
			reached[i] = mayBeValue
		}
		mayBeValue = strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=")
	}
	return reached[len(subcommand)]
}

// rehearses reports a dry run, for the programs that are known to have one. Yarn 1 ignores the
// option and publishes.
func rehearses(program string, args []string) (dry bool) {
	if !among(program, "npm pnpm bun deno jsr cargo poetry uv dart flutter mix gradle gradlew goreleaser") {
		return false
	}
	for i, arg := range args {
		switch {
		case arg == "--dry-run":
			dry = i+1 == len(args) || args[i+1] != "false"
		case arg == "--dry-run=true", arg == "-n" && among(program, "cargo dart flutter"), arg == "--snapshot" && program == "goreleaser":
			dry = true
		case arg == "--no-dry-run" || strings.HasPrefix(arg, "--dry-run="):
			dry = false
		}
	}
	return dry
}

func pushesBuild(program string, args []string) bool {
	builds := func(subcommand string) bool { return startsWith(args, strings.Fields(subcommand)) }
	return among(program, "docker podman nerdctl docker-compose") &&
		slices.ContainsFunc([]string{"build", "buildx", "* build"}, builds) &&
		slices.ContainsFunc(args, func(arg string) bool {
			return arg == "--push" || strings.Contains(arg, "push=true") || strings.Contains(arg, "type=registry") && !strings.Contains(arg, "ref=")
		})
}
