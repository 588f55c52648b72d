package ingest

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"

	"bushel/ingest/live"
	"bushel/ingest/rtmp"
	"bushel/internal/store/drones"
	"bushel/schemas"
)

func TestSendersAreKnownByTheirKeys(t *testing.T) {
	register := []drones.Record{
		{Drone: drones.Drone{Orchard: "north", Name: "a"}, KeyHash: drones.Hash("bsk_A")},
		{Drone: drones.Drone{Orchard: "north", Name: "b"}, KeyHash: drones.Hash("bsk_B")},
		{Drone: drones.Drone{Orchard: "south", Name: "b"}, KeyHash: drones.Hash("bsk_C")},
	}
	for _, c := range []struct{ name, key, open, locked string }{
		{"a", "bsk_A", "north/a", "north/a"}, {"north/a", "bsk_A", "north/a", "north/a"}, {"bsk_C", "", "south/b", "south/b"},
		{"a", "", "north/a", ""}, {"b", "", "home/b", ""}, {"east/z", "", "east/z", ""},
		{"a", "bsk_B", "", ""}, {"south/a", "bsk_A", "", ""}, {"bsk_X", "", "", ""}, {"a/bsk_A", "", "", ""},
		{"a", drones.Hash("bsk_A"), "", ""},
	} {
		for required, want := range map[bool]string{false: c.open, true: c.locked} {
			orchard, name, err := LiveOptions{Orchard: "home", RequireKeys: required}.identify(rtmp.Sender{Name: c.name, Key: c.key}, register)
			if want == "" && (!errors.Is(err, live.ErrRefused) || strings.Contains(err.Error(), drones.KeyPrefix)) || want != "" && orchard+"/"+name != want {
				t.Errorf("%+v, keys required %t: got %s/%s, %v", c, required, orchard, name, err)
			}
		}
	}
}

func TestNoNameWidensASubjectOrLeavesAFolder(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "-", ".", "..", "/", `\`, "*", ">", " ", "\r\n", "\t", "\x00", "\xff", "%2e", "$", "\u00a0"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), "")
		keys := []schemas.FlightKey{{Orchard: "home", ID: schemas.IDFrom(text)}}
		if given := (schemas.FlightKey{Orchard: text, ID: text}); given.Check() == nil {
			keys = append(keys, given)
		}
		if orchard, name, err := (LiveOptions{Orchard: "home"}).identify(rtmp.Sender{Name: text}, nil); err == nil {
			keys = append(keys, schemas.FlightKey{Orchard: orchard, ID: name})
		}
		for _, key := range keys {
			subject := key.CountSubject()
			if !server.IsValidLiteralSubject(subject) || strings.Count(subject, ".") != 4 || strings.ContainsAny(subject, " \t\r\n\x00") {
				t.Errorf("%q gives the subject %q", text, subject)
			}
			if path := filepath.Join("out", key.Orchard, key.ID); filepath.Dir(filepath.Dir(path)) != "out" {
				t.Errorf("%q gives the path %q", text, path)
			}
		}
	})
}
