package seatbelt

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/policy"
)

// The sysctls that runtimes read to learn about the machine.
const (
	hardwareSysctls = `activecpu busfrequency_compat byteorder cacheconfig cachelinesize cachelinesize_compat
cpufamily cpufrequency cpufrequency_compat cputype l1dcachesize_compat l1icachesize_compat
l2cachesize_compat l3cachesize_compat logicalcpu logicalcpu_max machine memsize model ncpu nperflevels
packages pagesize pagesize_compat physicalcpu physicalcpu_max tbfrequency_compat vectorunit`
	kernelSysctls = `argmax hostname maxfiles maxfilesperproc maxproc ngroups osproductversion osrelease ostype
osvariant_status osversion secure_kernel sysv.semmns usrstack64 version`
	otherSysctls   = `machdep.cpu.brand_string sysctl.proc_cputype vm.loadavg`
	sysctlFamilies = `hw.optional. hw.perflevel kern.proc.pgrp. kern.proc.pid. net.routetable.`
)

// printBase prints what every command needs, whatever the policy.
func (g *generator) printBase(confined bool) {
	g.code("(version 1)\n")
	if !confined {
		g.remark(g.policy.Agent.Title()+" uses no sandbox with this config", g.policy.Mode.Origin)
		g.unfiltered("allow default")
		return
	}
	g.remark("Whatever is not allowed below is denied", policy.BuiltIn)
	g.unfiltered("deny default")
	g.printProcesses()
	g.printDevices()
	g.section("Facts about the machine (built in)")
	g.clause("allow sysctl-read", slices.Concat(
		fixed("sysctl-name", "hw.", hardwareSysctls), fixed("sysctl-name", "kern.", kernelSysctls),
		fixed("sysctl-name", "", otherSysctls), fixed("sysctl-name-prefix", "", sysctlFamilies))...)
	g.remark("Java asks about the CPU by writing this one", policy.Origin{})
	g.clause("allow sysctl-write", fixed("sysctl-name", "kern.", "grade_cputype")...)
	g.clause("allow iokit-open", fixed("iokit-registry-entry-class", "", "RootDomainUserClient")...)
}

func (g *generator) printProcesses() {
	g.section("Processes: children inherit this sandbox (built in)")
	g.unfiltered("allow process-fork process-exec")
	g.clause("allow signal process-info*", filter{code: "(target same-sandbox)"})
	g.unfiltered("allow ipc-posix-sem")
	if g.policy.Agent == policy.Codex {
		g.clause("allow ipc-posix-shm-read-data ipc-posix-shm-write-create ipc-posix-shm-write-unlink",
			fixed("ipc-posix-name-prefix", "", "/__KMP_REGISTERED_LIB_")...)
	} else {
		g.unfiltered("allow ipc-posix-shm")
	}
}

// printDevices names specific operations, so that no file-read* or file-write* rule takes them away.
func (g *generator) printDevices() {
	const use = "allow file-read-data file-read-metadata"
	terminals := filter{code: `(regex #"^/dev/ttys[0-9]+$")`}
	g.section("Devices, and terminals that the command opens itself (built in)")
	g.clause(use, fixed("literal", "/dev/", "random urandom zero")...)
	g.clause(use+" file-write-data file-ioctl", fixed("literal", "/dev/", "null ptmx")...)
	g.unfiltered("allow pseudo-tty")
	g.clause("allow file-read* file-write*", allOf(terminals, filter{code: `(extension "com.apple.sandbox.pty")`}))
	g.clause("allow file-ioctl", terminals, filter{code: `(literal "/dev/tty")`})
	g.remark("This one, TIOCSTI, would type commands into the user's shell", policy.Origin{})
	g.clause("deny file-ioctl", filter{code: "(ioctl-command 2147578994)"})
}
