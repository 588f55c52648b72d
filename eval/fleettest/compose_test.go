package fleettest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"bushel/app/flights"
	"bushel/app/report"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/telemetry"
)

// issued is what `user add` and `drone add` print.
type issued struct{ Password, Key string }

func TestComposeHasNoDefaultPasswordsAndStaysOnLoopback(t *testing.T) {
	if out, err := composeConfig(os.DevNull, "docker-compose.yml"); err == nil || !strings.Contains(string(out), "deploy/make-env") {
		t.Errorf("without passwords: %v: %.300s", err, out)
	}
	for name, s := range compose(t, "docker-compose.yml", "deploy/cluster.yml").Services {
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.HostIP)
			}
		}
	}
}

func TestComposePlacesALiveFlightByItsMQTTTelemetry(t *testing.T) {
	flight, c := simtest.Short(t, "sideways", 1), compose(t, "docker-compose.yml")
	t.Parallel()
	var analyst, dock, drone issued
	c.run(nil, "users")
	c.run(&analyst, "users", "user", "add", "ann", "--role", "analyst", "--orchard", "north")
	c.run(&dock, "users", "user", "add", "dock", "--role", "telemetry")
	c.up("nats")
	c.run(&drone, "cli", "drone", "add", "mavic", "--orchard", "north", "--serial", "1581F5")
	c.run(nil, "cli", "orchard", "set", "/etc/bushel/orchard.geojson", "--orchard", "north")
	c.up("ingest", "detect", "track", "aggregate", "dashboard")

	remote := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(c.local("nats", ":1883")).SetClientID("RC1").SetUsername("dock").SetPassword(dock.Password))
	done := func(token mqtt.Token) { token.Wait(); Must(t, token.Error()) }
	done(remote.Connect())
	defer remote.Disconnect(0)
	welcomed := make(chan string, 1)
	done(remote.Subscribe("sys/product/RC1/status_reply", 1, func(_ mqtt.Client, reply mqtt.Message) { welcomed <- string(reply.Payload()) }))
	done(remote.Publish("sys/product/RC1/status", 1, false, `{"tid":"t1","bid":"b1","method":"update_topo","data":{}}`))
	Eventually(t, "the remote control is answered", func() bool { return len(welcomed) > 0 })
	if reply := <-welcomed; !strings.Contains(reply, `"tid":"t1"`) || !strings.Contains(reply, `"result":0`) {
		t.Errorf("the answer is %s", reply)
	}

	log, err := telemetry.ReadFile(flight.Files.Telemetry)
	Must(t, err)
	sender := (&Fleet{t: t}).Drone(c.local("ingest", ":1935"), "mavic?key="+drone.Key, flight.Files.Video, 1, "-readrate_initial_burst", "0.01")
	c.find("ingest").Await(`"connected"`)
	began := time.Now()
	for _, fix := range telemetry.Thin(log.Telemetry).Fixes {
		sent := began.Add(time.Duration(fix.GetTimeMs()) * time.Millisecond)
		time.Sleep(time.Until(sent))
		// The remote control's clock is an hour slow.
		remote.Publish("thing/product/1581F5/osd", 1, false, fmt.Sprintf(`{"timestamp":%d,"data":{"latitude":%v,"longitude":%v,"elevation":%v,"attitude_head":%v}}`,
			sent.Add(-time.Hour).UnixMilli(), fix.Latitude, fix.Longitude, fix.GetHeightM(), fix.GetHeadingDegrees()))
	}
	if sender.Wait() != 0 {
		t.Fatal("the drone failed")
	}
	Eventually(t, "fruit is placed on a row", func() bool {
		time.Sleep(300 * time.Millisecond)
		var summary report.Summary
		c.run(&summary, "cli", "report", "--orchard", "north", "--out", t.TempDir())
		return summary.Orchard.Visible > 0
	})

	example := filepath.Join(t.TempDir(), "follow")
	if out, err := exec.Command("env", "CGO_ENABLED=0", "go", "build", "-o", example, "bushel/examples/follow").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	follower := Launch(t, "follow", "env", "BUSHEL_NATS="+c.local("nats", ":4222"), "BUSHEL_NATS_USER=ann", "BUSHEL_NATS_PASSWORD="+analyst.Password, example, "north")
	follower.Await("flight mavic: ")
	follower.Await("apples seen")

	for url, variable := range map[string]string{
		c.local("dashboard", "http://:8080/"): "BUSHEL_HTTP_PASSWORD", c.local("dashboard", "http://:8080/metrics"): "BUSHEL_HTTP_PASSWORD",
		c.local("track", "http://:9090/metrics"): "BUSHEL_METRICS_PASSWORD",
	} {
		without, _ := get(url, "")
		if with, _ := get(url, c.passwords[variable]); without != http.StatusUnauthorized || with != http.StatusOK {
			t.Errorf("status %d without %s, and %d with it", without, variable, with)
		}
	}
	c.passwords["the stream key"], c.passwords["the dock's password"] = drone.Key, dock.Password
}

func TestComposeClusterCountsAFlight(t *testing.T) {
	reference, c := ordinary(t), compose(t, "docker-compose.yml", "deploy/cluster.yml")
	t.Parallel()
	var analyst issued
	c.run(nil, "users")
	c.run(&analyst, "users", "user", "add", "ann", "--role", "analyst", "--orchard", "default")
	c.up("nats", "nats-2", "nats-3")
	c.up("detect", "track", "aggregate")
	var uploads flights.Uploads
	c.run(&uploads, "cli", "upload", reference.video, "--wait")
	watcher := Launch(t, "watch", "env", "BUSHEL_NATS_PASSWORD="+analyst.Password,
		programs.Path("bushel"), "watch", "--json", "--orchard", "default", "--nats-user", "ann", "--nats", c.local("nats-3", ":4222"))
	watcher.Await(fmt.Sprintf(`"count":%d,"windfalls":%d,"state":"done"`, reference.result.Count, reference.result.Windfalls))
	_, streams := get(c.local("nats-2", "http://:8222/jsz?streams=true&config=true"), "")
	if strings.Count(streams, `"num_replicas": 3`) < 10 || !strings.Contains(streams, `"sync_always": true`) {
		t.Errorf("the second server does not sync a copy of each stream: %.2000s", streams)
	}
}

func (c *composition) find(name string) *Process {
	for _, p := range c.processes {
		if p.Name == name {
			return p
		}
	}
	return nil
}
