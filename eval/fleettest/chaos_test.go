package fleettest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

var (
	chaosKills = flag.Int("chaos.kills", 4, "processes to kill in each chaos test")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "picks the victims and the pauses")
)

// chaos keeps a fleet busy while its processes are killed.
type chaos struct {
	*Fleet
	random *rand.Rand
	roles  map[string][]*Process
	rtmp   string
	rounds int
}

func newChaos(t *testing.T, nodes int) *chaos {
	ordinary(t)
	chained(t)
	c := &chaos{Fleet: programs.Cluster(t, nodes), random: rand.New(rand.NewPCG(*chaosSeed, uint64(nodes)))}
	// The drones' ingest is spared: video that it holds dies with it, so the flight would not be the same.
	_, c.rtmp = c.Ingest("--silence", "5s")
	c.roles = map[string][]*Process{"server": c.Servers}
	for _, role := range []string{"detect", "track", "aggregate"} {
		c.roles[role] = []*Process{c.Start(role), c.Start(role)}
	}
	return c
}

// busy returns at a moment when runs are unfinished, and have advanced since it was called.
func (c *chaos) busy() {
	before := c.Stored(schemas.StreamFruit)
	Eventually(c.t, "the runs advance", func() bool {
		statuses, _ := c.Status()
		unfinished := 0
		for _, status := range statuses {
			if status.Frames < ordinary(c.t).result.Frames || status.Run < len(status.Runs) {
				unfinished++
			}
		}
		if unfinished == 0 {
			c.addWork()
			before = c.Stored(schemas.StreamFruit)
		}
		time.Sleep(50 * time.Millisecond)
		return c.Stored(schemas.StreamFruit) > before+1
	})
}

// addWork starts a live flight, an upload and, after the first round, a replay. They take turns to be the chained one.
func (c *chaos) addWork() {
	videos := map[string]string{"ordinary": ordinary(c.t).video, "chained": chained(c.t).video}
	live, upload := "ordinary", "chained"
	if c.rounds++; c.rounds%2 == 0 {
		live, upload = upload, live
		c.Run(nil, "replay", fmt.Sprintf("%s-upload%d", live, c.rounds-1))
	}
	c.Drone(c.rtmp, fmt.Sprintf("%s-live%d", live, c.rounds), videos[live], 1)
	c.Run(nil, "upload", videos[upload], "--flight", fmt.Sprintf("%s-upload%d", upload, c.rounds))
}

func (c *chaos) pause(most time.Duration) { time.Sleep(time.Duration(c.random.Int64N(int64(most)))) }

// killRounds kills a process of each role in turn, in a random order within each round.
func (c *chaos) killRounds(server func() *Process) {
	roles := []string{"server", "detect", "track", "aggregate"}
	for kill := range *chaosKills {
		if kill%len(roles) == 0 {
			c.random.Shuffle(len(roles), func(i, j int) { roles[i], roles[j] = roles[j], roles[i] })
		}
		c.busy()
		c.pause(200 * time.Millisecond)
		role := roles[kill%len(roles)]
		victim := c.roles[role][c.random.IntN(len(c.roles[role]))]
		if role == "server" {
			victim = server()
		}
		c.t.Logf("kill %d: %s", kill+1, victim.Name)
		victim.Signal(syscall.SIGKILL)
		if role == "server" && len(c.Servers) > 1 {
			c.busy() // the other two must manage alone
		}
		c.pause(500 * time.Millisecond)
		victim.Start()
	}
}

// verify compares every run, and every count that was ever published, with the undisturbed ones.
func (c *chaos) verify() {
	statuses := c.Settle()
	if len(statuses) != 2*c.rounds {
		c.t.Errorf("%d rounds made %d flights", c.rounds, len(statuses))
	}
	runs, countAt := 0, map[string]uint32{} // by video and frame
	for _, status := range statuses {
		video, _, _ := strings.Cut(status.ID, "-")
		map[string]*reference{"ordinary": ordinary(c.t), "chained": chained(c.t)}[video].check(c.Fleet, status)
		runs += len(status.Runs)
		var before schemas.FlightCount
		Must(c.t, c.Bus.Cursor(Key(status.ID).CountSubject()).Read(c.t.Context(), func(message *bus.Message) error {
			count, err := store.Decode[schemas.FlightCount](message)
			if err != nil {
				return err
			}
			place := fmt.Sprint(video, count.Frames)
			if other, seen := countAt[place]; seen && other != count.Count {
				c.t.Errorf("%+v disagrees with a count of %d at the same frame", count, other)
			}
			if count.Version != before.Version+1 || count.Run < before.Run || count.Frames < before.Frames {
				c.t.Errorf("%+v follows %+v", count, before)
			}
			before, countAt[place] = *count, count.Count
			return nil
		}))
	}
	for role, processes := range c.roles {
		if slices.ContainsFunc(processes, func(p *Process) bool { return !p.Running() }) {
			c.t.Errorf("a %s ended by itself", role)
		}
	}
	c.t.Logf("seed %d: compared %d runs of %d flights", *chaosSeed, runs, len(statuses))
}

func TestChaosOnOneServer(t *testing.T) {
	c := newChaos(t, 1)
	c.killRounds(func() *Process { return c.Servers[0] })
	c.verify()
}

func TestChaosOnAClusterThatLosesItsLeaders(t *testing.T) {
	c := newChaos(t, 3)
	c.killRounds(func() (leader *Process) {
		written := []schemas.Stream{schemas.StreamVideo, schemas.StreamJobs, schemas.StreamDetections, schemas.StreamFruit, schemas.StreamCheckpoints, schemas.StreamCounts}
		stream, err := c.Bus.Stream(t.Context(), written[c.random.IntN(len(written))])
		Must(t, err)
		Eventually(t, "the stream has a leader and two current replicas", func() bool {
			info, err := stream.Info(t.Context())
			if err != nil || len(info.Cluster.Replicas) != 2 || !info.Cluster.Replicas[0].Current || !info.Cluster.Replicas[1].Current {
				return false
			}
			i := slices.IndexFunc(c.Servers, func(p *Process) bool { return p.Name == info.Cluster.Leader })
			leader = c.Servers[max(i, 0)]
			return i >= 0
		})
		return leader
	})
	c.verify()
}

// owner gives the process that holds a fence, and the other of the two.
func (f *Fleet) owner(fence string, pair []*Process) (owner, other *Process) {
	held, _, err := store.Load[coordination.Fence[any]](f.t.Context(), f.Bus, fence)
	Must(f.t, err)
	if held.Worker == pair[0].Worker() {
		return pair[0], pair[1]
	}
	return pair[1], pair[0]
}

func TestChaosFreezesOwnersPastTheirLease(t *testing.T) {
	flight, f := ordinary(t), programs.Cluster(t, 1)
	_, rtmp := f.Ingest("--silence", "2s")
	trackers, aggregators := []*Process{f.Start("track"), f.Start("track")}, []*Process{f.Start("aggregate"), f.Start("aggregate")}
	for _, role := range slices.Concat(trackers, aggregators, []*Process{f.Start("detect")}) {
		role.Await(`"ready"`)
	}
	f.Drone(rtmp, "drone", flight.video, 1)
	Eventually(t, "there is a checkpoint", func() bool { return f.Count("drone").Seconds >= 6 })
	tracker, heir := f.owner(schemas.StreamCheckpoints.Subject(Key("drone"), 1, "owner"), trackers)
	aggregator, _ := f.owner(schemas.StreamCheckpoints.Subject(schemas.DefaultOrchard, "owner"), aggregators)
	tracker.Signal(syscall.SIGSTOP)
	aggregator.Signal(syscall.SIGSTOP)
	frozen, seconds := time.Now(), f.Count("drone").Seconds
	Eventually(t, "the others take over", func() bool { return f.Count("drone").Seconds > seconds+1.5 })
	t.Logf("counts moved again after %.1f s", time.Since(frozen).Seconds())
	if log := heir.Log(); !strings.Contains(log, `"tracking"`) || strings.Contains(log, `"segment":0,`) {
		t.Errorf("the other tracker did not resume from a checkpoint:\n%s", log)
	}
	tracker.Signal(syscall.SIGCONT)
	aggregator.Signal(syscall.SIGCONT)
	flight.check(f, f.Settle()[0])
}
