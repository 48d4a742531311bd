package bwrap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The helper is this same binary, started by bubblewrap inside the sandbox for what bubblewrap
// cannot do: listen in the new network namespace, and make many mounts quickly. It then starts
// the command.

// helperPath is where the binary appears in the sandbox's private /dev.
const helperPath = "/dev/.sbx-ls"

// The first byte of the helper's one message.
const (
	helperReady       = 'R'
	helperCannotMount = 'M'
	helperFailed      = 'F'
)

var errCannotMount = errors.New("the helper cannot mount")

// Any binary that can start a sandbox, a test included, can so serve as its helper. Package
// initialisation runs on the main thread, which is the one whose namespaces and rights exec keeps.
func init() {
	if len(os.Args) == 3 && os.Args[0] == helperPath {
		jobFD, _ := strconv.Atoi(os.Args[1])
		channel, _ := strconv.Atoi(os.Args[2])
		os.Exit(runHelper(os.NewFile(uintptr(jobFD), "job"), channel))
	}
}

// helperJob is what the helper is to do.
type helperJob struct {
	Steps     []Step
	Listen    bool
	Dir       string
	Argv, Env []string
}

// encode gives each field as a letter, its bytes and a NUL. Paths need not be UTF-8.
func (job helperJob) encode() ([]byte, error) {
	fields := []string{"D" + job.Dir, "L" + strconv.FormatBool(job.Listen)}
	for _, arg := range job.Argv {
		fields = append(fields, "A"+arg)
	}
	for _, entry := range job.Env {
		fields = append(fields, "E"+entry)
	}
	for _, step := range job.Steps {
		fields = append(fields, string('a'+rune(step.Action))+step.Path, "T"+step.Target)
	}
	joined, err := joinWithNUL(fields)
	return []byte(joined), err
}

func decodeJob(encoded string) (job helperJob) {
	for field := range strings.SplitSeq(strings.TrimSuffix(encoded, "\x00"), "\x00") {
		switch letter, value := field[0], field[1:]; letter {
		case 'D':
			job.Dir = value
		case 'L':
			job.Listen = value == "true"
		case 'A':
			job.Argv = append(job.Argv, value)
		case 'E':
			job.Env = append(job.Env, value)
		case 'T':
			job.Steps[len(job.Steps)-1].Target = value
		default:
			job.Steps = append(job.Steps, Step{Action: Action(letter - 'a'), Path: value})
		}
	}
	return job
}

// addHelper has the steps carried out by bubblewrap or by the helper. It returns the helper's
// command line, and the channel on which it will report.
func (inv *invocation) addHelper(job helperJob, steps []Step, helperMounts bool) ([]string, *os.File) {
	self, err := os.Executable()
	ends, pairErr := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	inv.err = errors.Join(inv.err, err, pairErr)
	if pairErr != nil {
		return nil, nil
	}
	if helperMounts {
		job.Steps = steps
		inv.addStage()
	} else {
		// The helper needs a /dev that it can be put in.
		inv.addSteps(slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s == Step{Action: Device, Path: "/dev"} }))
		if !slices.Contains(steps, Step{Action: Dev, Path: "/dev"}) {
			inv.add("--dev", "/dev")
		}
	}
	inv.add("--ro-bind", self, helperPath)
	encoded, err := job.encode()
	inv.err = errors.Join(inv.err, err)
	argv := []string{helperPath, inv.passData(encoded), inv.pass(os.NewFile(uintptr(ends[1]), "helper"), nil)}
	return argv, os.NewFile(uintptr(ends[0]), "helper")
}

// awaitHelper returns the listener that the helper sends, if any.
func awaitHelper(channel *os.File) (*os.File, error) {
	message, control := make([]byte, 8<<10), make([]byte, unix.CmsgSpace(4))
	size, controlSize, _, _, err := unix.Recvmsg(int(channel.Fd()), message, control, unix.MSG_CMSG_CLOEXEC)
	switch {
	case err != nil || size == 0:
		return nil, err
	case message[0] == helperCannotMount:
		return nil, fmt.Errorf("%w: %s", errCannotMount, message[1:size])
	case message[0] == helperFailed:
		return nil, fmt.Errorf("the sandbox could not be set up: %s", message[1:size])
	}
	headers, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil || len(headers) == 0 {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&headers[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fds[0]), "proxy"), nil
}

// runHelper returns only if the command did not start.
func runHelper(jobFile *os.File, channel int) int {
	unix.CloseOnExec(channel)
	fail := func(kind byte, err error) int {
		_, _ = unix.Write(channel, append([]byte{kind}, err.Error()...))
		return 1
	}
	encoded, err := io.ReadAll(jobFile)
	if err = errors.Join(err, jobFile.Close()); err != nil {
		return fail(helperFailed, err)
	}
	job := decodeJob(string(encoded))
	if job.Steps != nil {
		if err := buildRoot(job.Steps, job.Dir); err != nil {
			return fail(helperCannotMount, err)
		}
	}
	var rights []byte
	if job.Listen {
		listener, err := listenOnLoopback(ProxyPort)
		if err != nil {
			return fail(helperFailed, fmt.Errorf("cannot listen for the proxy: %w", err))
		}
		rights = unix.UnixRights(listener)
	}
	if err := unix.Sendmsg(channel, []byte{helperReady}, rights, nil, 0); err != nil {
		return 1
	}
	if job.Steps != nil {
		return startCommand(job, runAsInit)
	}
	return startCommand(job, unix.Exec)
}

func listenOnLoopback(port int) (int, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if err := unix.Bind(fd, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return 0, err
	}
	return fd, unix.Listen(fd, unix.SOMAXCONN)
}
