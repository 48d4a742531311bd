package seatbelt

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// Mach services, without their com.apple. prefix. None of them starts programs: lsopen and Apple
// events, which do so outside the sandbox, are never allowed.
const (
	accountServices = `system.opendirectoryd.libinfo PowerManagement.control`
	routineServices = `bsd.dirhelper logd system.logger system.notification_center system.opendirectoryd.membership`
	runtimeServices = `audio.systemsoundserver distributed_notifications@Uv3 FontObjectsServer fonts lsd.mapdb
securityd.xpc SecurityServer`
	networkServices = `bsd.dirhelper system.opendirectoryd.membership SecurityServer networkd ocspd trustd.agent
TrustEvaluationAgent SystemConfiguration.DNSConfiguration SystemConfiguration.configd`
)

func services(names string) []filter { return fixed("global-name", "com.apple.", names) }

// controlSocket is the kind of socket through which programs ask the kernel about interfaces.
func controlSocket() filter {
	return allOf(filter{code: "(socket-domain AF_SYSTEM)"}, filter{code: "(socket-protocol 2)"})
}

// usesRuntime reports whether the agent's sandbox is Anthropic's sandbox runtime.
func (g *generator) usesRuntime() bool {
	return g.policy.Agent == policy.Srt || g.policy.Agent == policy.Claude
}

// printServices prints the Mach services, which follow from the agent and from what else is open.
func (g *generator) printServices() {
	g.section("System services")
	g.remark("User names, and power management", policy.BuiltIn)
	g.clause("allow mach-lookup", services(accountServices)...)
	if g.policy.Agent != policy.Codex || !opensWithEverything(g.reads) {
		g.remark("Logging, groups and the temporary folder", policy.BuiltIn)
		g.clause("allow mach-lookup", services(routineServices)...)
	}
	if g.usesRuntime() {
		g.remark("Fonts, sounds, file types and the keychain, as in srt 0.0.84", policy.BuiltIn)
		g.clause("allow mach-lookup", services(runtimeServices)...)
		g.clause("allow system-socket", controlSocket())
	}
	if g.readsWholeDisk() {
		g.remark("Preferences, since the files that hold them are readable anyway", policy.BuiltIn)
		g.unfiltered("allow user-preference-read")
		g.clause("allow ipc-posix-shm-read-data", fixed("ipc-posix-name-prefix", "", "apple.cfprefs.")...)
		g.clause("allow mach-lookup", append(services("cfprefsd.daemon cfprefsd.agent"), fixed("local-name", "com.apple.", "cfprefsd.agent")...)...)
	}
	if g.needsNetworkServices() {
		g.remark("Network settings and certificate checks", g.policy.Network.Origin)
		g.clause("allow system-socket", controlSocket())
		g.clause("allow mach-lookup", services(networkServices)...)
	}
	g.remark("XPC services would act for the command outside the sandbox", policy.BuiltIn)
	g.clause("deny mach-lookup", filter{code: `(xpc-service-name-prefix "")`})
	var listed []filter
	for _, service := range g.policy.Network.MachServices {
		test := "global-name"
		name, wildcard := strings.CutSuffix(service.Value, "*")
		if wildcard {
			test += "-prefix"
		}
		listed = append(listed, g.test(test, "MACH_SERVICE", name).noted(service.Value, service.Origin))
	}
	g.clause("allow mach-lookup", listed...)
}

// readsWholeDisk reports whether the config hides nothing. What the agent and sbx-ls hide of
// their own accord holds no preferences.
func (g *generator) readsWholeDisk() bool {
	return opensWithEverything(g.reads) && !slices.ContainsFunc(g.reads, func(r *rule) bool {
		return !r.allows() && r.Origin != policy.BuiltIn && r.Origin != policy.Ours
	})
}

// needsNetworkServices is false behind the proxy of srt and Claude Code. They withhold the
// certificate service, which fetches addresses that a command chooses, past the proxy.
func (g *generator) needsNetworkServices() bool {
	mode := g.policy.Network.Mode
	return mode == policy.NetworkOpen || mode == policy.NetworkFiltered && !g.usesRuntime()
}
