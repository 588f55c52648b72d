package fleettest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "bushel/internal/server/servertest"
)

// service is the part of Compose's model that a process needs.
type service struct {
	Entrypoint, Command, Profiles []string
	Environment                   map[string]string
	Healthcheck                   struct{ Test []string }
	Volumes, Secrets              []struct{ Type, Source, Target string }
	Ports                         []struct {
		HostIP string `json:"host_ip"`
	}
}

// composition runs a compose file's services as processes. Each has a folder for the paths that it mounts, and a free
// loopback address for each of its ports. Nothing else in its command, environment or configuration is changed.
type composition struct {
	Services map[string]service
	Secrets  map[string]struct{ Environment string }

	t         *testing.T
	folder    string
	passwords map[string]string // by variable
	addresses map[string]string // by SERVICE:PORT
	processes []*Process        // those that must write no password
}

var containerAddress = regexp.MustCompile(`[a-z0-9.-]*:(1883|1935|4222|6222|8080|8222|9090)\b`)

func composeConfig(envFile string, files ...string) ([]byte, error) {
	cmd := exec.Command("testdata/docker-compose", "--env-file", envFile, "--profile", "*")
	for _, file := range files {
		cmd.Args = append(cmd.Args, "--file", filepath.Join("../..", file))
	}
	cmd.Args = append(cmd.Args, "config", "--format", "json")
	return cmd.CombinedOutput()
}

func compose(t *testing.T, files ...string) *composition {
	c := &composition{t: t, folder: t.TempDir(), passwords: map[string]string{}, addresses: map[string]string{}}
	envFile := filepath.Join(c.folder, "env")
	Must(t, exec.Command("../../deploy/make-env", envFile).Run())
	lines, err := os.ReadFile(envFile)
	Must(t, err)
	for line := range strings.FieldsSeq(string(lines)) {
		name, password, _ := strings.Cut(line, "=")
		c.passwords[name] = password
	}
	model, err := composeConfig(envFile, files...)
	if err != nil {
		t.Fatalf("%v: %s", err, model)
	}
	Must(t, json.Unmarshal(model, c))
	t.Cleanup(func() {
		for _, p := range c.processes {
			for name, password := range c.passwords {
				if strings.Contains(p.Log(), password) {
					t.Errorf("%s wrote %s", p.Name, name)
				}
			}
		}
	})
	return c
}

// local translates the addresses and paths in a text, as a service would read it.
func (c *composition) local(name, text string) string {
	text = containerAddress.ReplaceAllStringFunc(text, func(address string) string {
		host, port, _ := strings.Cut(address, ":")
		if _, other := c.Services[host]; !other {
			address = name + ":" + port
		}
		if c.addresses[address] == "" {
			c.addresses[address] = FreeAddress(c.t)
		}
		return c.addresses[address]
	})
	for _, mount := range append(c.Services[name].Volumes, c.Services[name].Secrets...) {
		text = regexp.MustCompile(`(^|["=])`+mount.Target).ReplaceAllString(text, "${1}"+filepath.Join(c.folder, name, mount.Target))
	}
	return text
}

func (c *composition) mount(name string) {
	root := filepath.Join(c.folder, name)
	if _, err := os.Stat(root); err == nil {
		return
	}
	write := func(target, content string) {
		Must(c.t, os.MkdirAll(filepath.Dir(root+target), 0o700))
		Must(c.t, os.WriteFile(root+target, []byte(content), 0o600))
	}
	for _, secret := range c.Services[name].Secrets {
		write(secret.Target, c.passwords[c.Secrets[secret.Source].Environment])
	}
	for _, volume := range c.Services[name].Volumes {
		if volume.Type == "volume" {
			shared := filepath.Join(c.folder, "volume-"+volume.Source)
			Must(c.t, cmp.Or(os.MkdirAll(shared, 0o700), os.MkdirAll(filepath.Dir(root+volume.Target), 0o700), os.Symlink(shared, root+volume.Target)))
			continue
		}
		Must(c.t, filepath.WalkDir(volume.Source, func(path string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			write(volume.Target+strings.TrimPrefix(path, volume.Source), c.local(name, string(content)))
			return err
		}))
	}
}

// start starts a service, with its own command unless another is given.
func (c *composition) start(name string, command ...string) *Process {
	c.mount(name)
	s, words := c.Services[name], []string{"env"}
	for variable, value := range s.Environment {
		words = append(words, variable+"="+c.local(name, value))
	}
	words = append(words, programs.Path(append(s.Entrypoint, "bushel")[0]))
	if command == nil {
		command = s.Command
	}
	for _, word := range command {
		words = append(words, c.local(name, word))
	}
	p := Launch(c.t, name, words...)
	c.processes = append(c.processes, p)
	return p
}

// run is `docker compose run`, for a command that must succeed.
func (c *composition) run(result any, name string, command ...string) {
	c.t.Helper()
	if result != nil {
		command = append(command, "--json")
	}
	p := c.start(name, command...)
	if _, secret := result.(*issued); secret {
		c.processes = c.processes[:len(c.processes)-1]
	}
	if p.Wait() != 0 {
		c.t.Fatalf("%s %v failed", name, command)
	}
	if log := p.Log(); result != nil {
		Must(c.t, json.NewDecoder(strings.NewReader(log[strings.IndexAny(log, "[{"):])).Decode(result))
	}
}

// up starts services, and waits until their health checks pass.
func (c *composition) up(names ...string) {
	var started []*Process
	for _, name := range names {
		started = append(started, c.start(name))
	}
	for _, p := range started {
		check := c.Services[p.Name].Healthcheck.Test
		Eventually(c.t, p.Name+" is healthy", func() bool {
			if !p.Running() {
				c.t.Fatalf("%s has ended", p.Name)
			}
			status, _ := get(c.local(p.Name, check[len(check)-1]), "")
			return status == http.StatusOK
		})
	}
}

// get gives status 0 if nothing answers.
func get(url, password string) (status int, body string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0, err.Error()
	}
	request.SetBasicAuth("", password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body) // a short body fails the caller's check
	return response.StatusCode, string(content)
}
