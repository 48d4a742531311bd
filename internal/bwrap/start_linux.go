package bwrap

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/sbx-ls/sbx-ls/policy"
)

// maxBubblewrapSteps is about where bubblewrap, which reads the whole mount table again for each
// mount, becomes slower than starting our helper to mount them.
const maxBubblewrapSteps = 48

// maxBubblewrapArguments stays below bubblewrap's own limit of 9000.
const maxBubblewrapArguments = 4000

// ProxyPort is the loopback port of Process.Proxy inside the sandbox.
const ProxyPort = 3128

// Command is what to run and how to confine it.
type Command struct {
	// Program is the path of bubblewrap.
	Program string
	// Tracer, if set, is the command line of a program that starts bubblewrap and watches it.
	Tracer []string
	Policy *policy.Policy
	Plan   *Plan
	// Proxied asks for Process.Proxy.
	Proxied bool
	// StateDir is where placeholders are recorded.
	StateDir string

	Argv []string
	// Env is the command's whole environment. Bubblewrap and the tracer start with none.
	Env []string
	// A stream that is an *os.File is passed straight through.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Start starts a command in its sandbox. The sandbox dies with the thread that started it, which
// Go keeps as long as the process unless a goroutine ends while locked to it.
func Start(c Command) (*Process, error) {
	lease, plan, err := acquire(c.Plan, c.StateDir)
	if err != nil {
		return nil, err
	}
	c.Plan = plan
	pinsLinks := slices.ContainsFunc(plan.Steps, func(step Step) bool { return step.Action == PinLink })
	process, err := start(c, pinsLinks || len(plan.Steps) > maxBubblewrapSteps)
	if errors.Is(err, errCannotMount) {
		// AppArmor takes all capabilities from bubblewrap's children, and kernels before 5.12 lack
		// a call that the helper needs. The command has not started.
		process, err = start(c, false)
	}
	if err != nil {
		lease.release()
		return nil, err
	}
	process.lease = lease
	return process, nil
}

func start(c Command, helperMounts bool) (*Process, error) {
	process, err := spawn(c, helperMounts)
	if err != nil {
		return nil, err
	}
	if err = process.awaitStart(); err != nil {
		process.Kill()
		process.reap()
		return nil, err
	}
	return process, nil
}

func spawn(c Command, helperMounts bool) (*Process, error) {
	watch := takeWatch()
	if watch.err != nil {
		return nil, watch.err
	}
	var inv invocation
	defer inv.close()
	process := &Process{command: c, initFD: -1, watchdog: watch.watchdog, gate: watch.gate}
	process.openChannels(&inv, watch.gateEnd)
	inv.addIsolation(c)
	argv := c.Argv
	job := helperJob{Listen: c.Proxied, Dir: c.Plan.Dir, Argv: c.Argv, Env: c.Env}
	if helperMounts || job.Listen || len(c.Argv)+3*len(c.Env) > maxBubblewrapArguments {
		argv, process.helper = inv.addHelper(job, c.Plan.Steps, helperMounts)
	} else {
		inv.addSteps(c.Plan.Steps)
		inv.addEnvironment(c.Env)
	}
	line := slices.Concat(c.Tracer, []string{c.Program}, inv.passOptions(), []string{"--"}, argv)
	process.cmd = &exec.Cmd{
		Path: line[0], Args: line, Env: []string{}, Dir: "/", ExtraFiles: inv.files,
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, WaitDelay: outputGrace,
	}
	err := inv.err
	if err == nil {
		err = process.startWatched()
	}
	if err != nil {
		process.watchdog.Dismiss()
		process.closeChannels()
		return nil, err
	}
	return process, nil
}

// openChannels gives bubblewrap a pipe to report on, and one to wait on before it starts the command.
func (p *Process) openChannels(inv *invocation, gateEnd *os.File) {
	status, statusEnd, statusErr := os.Pipe()
	p.statusPipe, p.status = status, bufio.NewScanner(status)
	inv.add("--json-status-fd", inv.pass(statusEnd, statusErr), "--block-fd", inv.pass(gateEnd, nil))
}

// startWatched leaves no moment at which our death would spare the sandbox. Its first process ties
// itself to its parent only as the command starts. Until the gate opens it is in the watchdog's
// group, and from then on the watchdog has its number. That group is also out of the terminal's
// reach, where bubblewrap would die of a Ctrl+C meant for the command.
func (p *Process) startWatched() error {
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.watchdog.Group()}
	return p.cmd.Start()
}

func (inv *invocation) addIsolation(c Command) {
	filter, err := seccompFilter(c.Policy, c.Tracer != nil)
	inv.err = errors.Join(inv.err, err)
	inv.add("--seccomp", inv.passData(filter), "--cap-drop", "ALL", "--chdir", c.Plan.Dir)
	inv.add("--unshare-user", "--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent")
	if c.Policy.Network.Mode != policy.NetworkOpen {
		inv.add("--unshare-net")
	}
}
