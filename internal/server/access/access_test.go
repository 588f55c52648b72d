package access_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bushel/internal/bus"
	"bushel/internal/server"
	"bushel/internal/server/access"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

// site is a server with two orchards, an analyst of each, and a telemetry user for one drone.
type site struct {
	*server.Server
	t         *testing.T
	bus       *bus.Bus
	path      string
	file      access.File
	passwords map[string]string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, path: filepath.Join(t.TempDir(), "users.json"), passwords: map[string]string{}}
	s.add(access.User{Name: "ann", Role: access.Analyst, Orchards: []string{"north"}})
	s.add(access.User{Name: "bo", Role: access.Analyst, Orchards: []string{"south", "Äpfel"}})
	s.add(access.User{Name: "dock", Role: access.Telemetry, Serials: []string{"SN1"}})
	var err error
	s.Server, err = server.Durable(t.Context(), server.Options{Folder: t.TempDir(), Listen: "127.0.0.1:0", UsersFile: s.path})
	Must(t, err)
	t.Cleanup(s.Close)
	s.bus = Connect(t, s.Server)
	for _, orchard := range []string{"north", "south"} {
		s.count(orchard)
		Must(t, s.bus.MirrorCounts(t.Context(), orchard))
		s.count(orchard)
	}
	return s
}

func (s *site) add(user access.User) {
	s.passwords[user.Name] = user.NewPassword()
	Must(s.t, errors.Join(s.file.Add(user), s.file.Write(s.path)))
}

// count publishes an orchard's next total: 1, 2 and so on.
func (s *site) count(orchard string) {
	_, _, err := store.Update(s.t.Context(), s.bus, schemas.TotalSubject(orchard), func(n *int) error { *n++; return nil })
	Must(s.t, err)
}

func (s *site) login(name string) (*nats.Conn, error) {
	conn, err := nats.Connect(s.URL(), nats.UserInfo(name, s.passwords[name]), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err == nil {
		s.t.Cleanup(conn.Close)
	}
	return conn, err
}

func (s *site) as(name string) *nats.Conn {
	conn, err := s.login(name)
	Must(s.t, err)
	return conn
}

// refuses checks that the server turns down a user's publishing to, or subscribing to, a subject.
func (s *site) refuses(name, verb, subject string) {
	conn := s.as(name)
	if verb == "publish" {
		Must(s.t, conn.Publish(subject, []byte("{}")))
	} else {
		_, err := conn.SubscribeSync(subject)
		Must(s.t, err)
	}
	if Must(s.t, conn.Flush()); !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
		s.t.Errorf("%s may %s to %s", name, verb, subject)
	}
}

func (s *site) stored() (messages uint64) {
	for _, name := range schemas.Streams() {
		stream, err := s.bus.Stream(s.t.Context(), name)
		Must(s.t, err)
		info, err := stream.Info(s.t.Context())
		Must(s.t, err)
		messages += info.State.LastSeq
	}
	return messages
}

func TestAnalystReadsHistoryTheLatestAndWhatFollows(t *testing.T) {
	s := newSite(t)
	conn := s.as("ann")
	plain, err := conn.SubscribeSync("bushel.counts.north.>")
	Must(t, err)
	js, err := jetstream.New(conn)
	Must(t, err)
	stream, err := js.Stream(t.Context(), "COUNTS_north")
	Must(t, err)
	ordered, err := stream.OrderedConsumer(t.Context(), jetstream.OrderedConsumerConfig{})
	Must(t, err)
	durable, err := stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "etl"})
	Must(t, err)
	s.count("south")
	s.count("north")
	for _, consumer := range []jetstream.Consumer{ordered, durable} {
		for _, want := range []string{"1", "2", "3"} {
			message, err := consumer.Next()
			if Must(t, err); message.Subject() != "bushel.counts.north.total" || string(message.Data()) != want {
				t.Fatalf("got %s on %s, want north's %s", message.Data(), message.Subject(), want)
			}
			if consumer == durable {
				Must(t, message.DoubleAck(t.Context()))
			}
		}
	}
	latest, err := stream.GetLastMsgForSubject(t.Context(), "bushel.counts.north.total")
	Must(t, err)
	followed, err := plain.NextMsg(time.Minute)
	if Must(t, err); string(latest.Data) != "3" || string(followed.Data) != "3" {
		t.Errorf("the latest is %s, and %s followed", latest.Data, followed.Data)
	}
	if _, err := stream.GetLastMsgForSubject(t.Context(), "bushel.counts.south.total"); !errors.Is(err, jetstream.ErrMsgNotFound) {
		t.Errorf("south in north's stream: %v", err)
	}
}

// An orchard's own stream lags, and lacks the other orchards, so it must never answer for the stream that it mirrors.
func TestACountIsReadAsSoonAsItIsStored(t *testing.T) {
	s := newSite(t)
	for _, orchard := range []string{"north", "south"} {
		mirror, err := s.bus.Counts(t.Context(), orchard)
		Must(t, err)
		Eventually(t, "the mirror has caught up", func() bool {
			info, err := mirror.Info(t.Context())
			return err == nil && info.State.Msgs == 2
		})
	}
	for want := 3; want < 40; want++ {
		for _, orchard := range []string{"north", "south"} {
			s.count(orchard)
			got, _, err := store.Load[int](t.Context(), s.bus, schemas.TotalSubject(orchard))
			if Must(t, err); got == nil {
				t.Fatalf("count %d of %s was not found", want, orchard)
			} else if *got != want {
				t.Fatalf("count %d of %s was read as %d", want, orchard, *got)
			}
		}
	}
}

func TestUsersStayWithinTheirRoles(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"ann", "dock"} {
		for _, subject := range []string{">", "bushel.counts.>", "bushel.counts.*.total", "bushel.counts.south.>", "bushel.stored.>", "bushel.fix.*"} {
			s.refuses(name, "subscribe", subject)
		}
		for _, subject := range []string{
			"bushel.counts.north.total", "bushel.records.defaults", "bushel.telemetry.north.a.b", "bushel.fix.SN2", "thing.product.SN2.osd",
			"$JS.API.INFO", "$JS.API.STREAM.LIST", "$JS.API.STREAM.INFO.COUNTS", "$JS.API.DIRECT.GET.COUNTS", "$JS.API.DIRECT.GET.VIDEO",
			"$JS.API.CONSUMER.CREATE.COUNTS.mine", "$JS.API.CONSUMER.CREATE.COUNTS_south.mine", "$JS.API.CONSUMER.MSG.NEXT.COUNTS_south.etl",
			"$JS.API.STREAM.PURGE.COUNTS_north", "$JS.API.STREAM.UPDATE.COUNTS_north", "$JS.API.STREAM.MSG.DELETE.COUNTS_north",
		} {
			s.refuses(name, "publish", subject)
		}
	}
	s.refuses("ann", "publish", "bushel.fix.SN1")
	s.refuses("dock", "subscribe", "bushel.counts.north.>")
	if _, err := s.login("nobody"); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a stranger: %v", err)
	}
	if _, err := nats.Connect(s.URL()); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("without credentials: %v", err)
	}
}

func TestAnswersStayInTheAskersAccount(t *testing.T) {
	s := newSite(t)
	ann, before := s.as("ann"), s.stored()
	inboxes, err := ann.SubscribeSync("_INBOX.>")
	Must(t, errors.Join(err, ann.Flush()))
	_, err = s.as("bo").Request("$JS.API.STREAM.INFO.COUNTS_south", nil, time.Minute)
	Must(t, err)
	s.stored()
	Must(t, ann.Flush())
	if overheard, _, _ := inboxes.Pending(); overheard > 0 {
		t.Errorf("ann overheard %d answers to others", overheard)
	}

	push, err := json.Marshal(map[string]any{"stream_name": "COUNTS_north", "config": map[string]string{"deliver_subject": schemas.DefaultsSubject}})
	Must(t, err)
	_, err = ann.Request("$JS.API.CONSUMER.CREATE.COUNTS_north.push", push, time.Minute)
	Must(t, err)
	Must(t, ann.PublishRequest("$JS.API.STREAM.INFO.COUNTS_north", schemas.DefaultsSubject, nil))
	Must(t, ann.PublishRequest("$JS.API.DIRECT.GET.COUNTS_north.bushel.counts.north.total", schemas.TotalSubject("south"), nil))
	time.Sleep(300 * time.Millisecond) // nothing announces that nothing was stored
	if after := s.stored(); after != before {
		t.Errorf("an analyst had %d messages stored", after-before)
	}
}

func TestChangesToTheFileApplyWhileRunning(t *testing.T) {
	s := newSite(t)
	ann, bo := s.as("ann"), s.as("bo")
	s.file.Remove("ann")
	s.add(access.User{Name: "cy", Role: access.Analyst, Orchards: []string{"north"}})
	Eventually(t, "ann is disconnected", func() bool { return !ann.IsConnected() })
	s.count("north")
	var cy *nats.Conn
	Eventually(t, "cy connects", func() bool { cy, _ = s.login("cy"); return cy != nil })
	for stream, conn := range map[string]*nats.Conn{"COUNTS_north": cy, "COUNTS_south": bo} {
		Eventually(t, stream+" answers", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			answer, err := conn.RequestWithContext(ctx, "$JS.API.STREAM.INFO."+stream, nil)
			return err == nil && strings.Contains(string(answer.Data), `"mirror"`)
		})
	}
	read, err := access.Read(s.path)
	if Must(t, err); string(read.Config()) != string(s.file.Config()) || !reflect.DeepEqual(read.Users[2].Serials, []string{"SN1"}) {
		t.Errorf("read back %+v", read.Users)
	}
}

func TestUsersThatWouldNotBeLimitedAreRefused(t *testing.T) {
	for _, user := range []access.User{
		{Name: "a", Role: "admin"}, {Name: "a", Role: access.Analyst}, {Name: "a.b", Role: access.Operator},
		{Name: "a", Role: access.Analyst, Orchards: []string{"*"}}, {Name: "a", Role: access.Analyst, Orchards: []string{"north.>"}},
		{Name: "a", Role: access.Operator, Orchards: []string{"north"}}, {Name: "a", Role: access.Telemetry, Serials: []string{">"}},
	} {
		if user.NewPassword(); new(access.File).Add(user) == nil {
			t.Errorf("took %+v", user)
		}
	}
}

func TestSettingCredentialsKeepsTheArchive(t *testing.T) {
	t.Parallel()
	options := server.Options{Folder: t.TempDir(), Listen: "127.0.0.1:0"}
	for want := 1; want <= 2; want++ {
		k, err := server.Durable(t.Context(), options)
		Must(t, err)
		got, _, err := store.Update(t.Context(), Connect(t, k), schemas.TotalSubject("north"), func(n *int) error { *n++; return nil })
		if Must(t, err); *got != want {
			t.Errorf("start %d found %d", want, *got)
		}
		k.Close()
		options.Users = []access.User{{Name: "me", Role: access.Operator}}
		options.Users[0].NewPassword()
	}
}
