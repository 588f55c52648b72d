package fleettest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bushel/internal/server/servertest"
)

// Process is a program that a test can kill, freeze and start again. It does not outlive the test.
type Process struct {
	Name string

	t       testing.TB
	command []string
	log     string
	cmd     *exec.Cmd
	exited  chan struct{}
	spent   time.Duration // processor time of its earlier lives
}

// Launch starts a program. The end of its output is shown if the test fails.
func Launch(t testing.TB, name string, command ...string) *Process {
	p := &Process{Name: name, t: t, command: command, log: filepath.Join(t.TempDir(), "log")}
	p.Start()
	t.Cleanup(func() {
		p.Signal(syscall.SIGKILL)
		if log := p.Log(); t.Failed() && log != "" {
			t.Logf("%s:\n%s", name, log[max(0, len(log)-2500):])
		}
	})
	return p
}

// Start starts the program again after it has ended.
func (p *Process) Start() {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	servertest.Must(p.t, err)
	defer log.Close()
	cmd, exited := exec.Command(p.command[0], p.command[1:]...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	servertest.Must(p.t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait gives the exit code
		close(exited)
	}()
	if p.cmd != nil {
		p.spent = p.CPU()
	}
	p.cmd, p.exited = cmd, exited
}

// Signal sends a signal. After SIGKILL, the process is gone when it returns.
func (p *Process) Signal(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // fails only if it has ended
	if signal == syscall.SIGKILL {
		<-p.exited
	}
}

func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end, and gives its exit code.
func (p *Process) Wait() int {
	servertest.Eventually(p.t, p.Name+" ends", func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// CPU gives the processor time that the program used. It must have ended.
func (p *Process) CPU() time.Duration {
	<-p.exited
	return p.spent + p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log gives all that the program has written.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.log)
	servertest.Must(p.t, err)
	return string(log)
}

// Await waits until the program has written a text.
func (p *Process) Await(text string) {
	p.t.Helper()
	servertest.Eventually(p.t, p.Name+" writes "+text, func() bool {
		running, found := p.Running(), strings.Contains(p.Log(), text)
		if !found && !running {
			p.t.Fatalf("%s ended without writing %s", p.Name, text)
		}
		return found
	})
}

// Worker gives the name that a role last had among its workers.
func (p *Process) Worker() (name string) {
	p.Await(`"ready"`)
	for line := range strings.Lines(p.Log()) {
		var entry struct{ Worker string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Worker != "" {
			name = entry.Worker
		}
	}
	return name
}
