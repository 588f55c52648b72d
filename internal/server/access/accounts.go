package access

import (
	"slices"

	"bushel/schemas"
)

// The pipeline has one NATS account, the drones another, and each analyst their own. Permissions alone would not do:
// NATS does not check reply subjects, so whoever may ask JetStream anything can have the answer stored in any stream
// of the same account. Accounts also keep inboxes apart.
const (
	pipelineAccount = "BUSHEL"
	dronesAccount   = "DRONES"
	analystPrefix   = "ANALYST_"
)

// The types below are the part of NATS's configuration that is needed.

type config struct {
	Accounts map[string]*account `json:"accounts"`
}

type account struct {
	JetStream any      `json:"jetstream,omitempty"`
	Users     []login  `json:"users,omitempty"`
	Exports   []export `json:"exports,omitempty"`
	Imports   []link   `json:"imports,omitempty"`
}

type login struct {
	User        string       `json:"user"`
	Password    string       `json:"password"`
	Permissions *permissions `json:"permissions,omitempty"`
}

type permissions struct {
	Publish   []string `json:"publish"`
	Subscribe []string `json:"subscribe"`
}

type export struct {
	Stream       string `json:"stream,omitempty"`
	Service      string `json:"service,omitempty"`
	ResponseType string `json:"response_type,omitempty"`
}

type link struct {
	Stream  *source `json:"stream,omitempty"`
	Service *source `json:"service,omitempty"`
}

type source struct {
	Account string `json:"account"`
	Subject string `json:"subject"`
}

func (a *account) importService(subject string) {
	a.Imports = append(a.Imports, link{Service: &source{pipelineAccount, subject}})
}

func (a *account) importStream(subject string) {
	a.Imports = append(a.Imports, link{Stream: &source{pipelineAccount, subject}})
}

func (f *File) config() config {
	pipeline := &account{JetStream: f.storage, Exports: []export{
		{Service: "$JS.API.>", ResponseType: "stream"}, {Service: "$JS.ACK.>"},
		{Stream: schemas.StreamCounts.Subject(">")}, {Stream: schemas.StatusReplySubject("*")},
	}}
	if f.storage == nil {
		pipeline.JetStream = "enabled"
	}
	// MQTT keeps its sessions in JetStream.
	drones := &account{JetStream: map[string]int{"max_file": 256 << 20, "max_mem": 16 << 20}}
	drones.importStream(schemas.StatusReplySubject("*"))
	for _, subject := range telemetrySubjects(nil) {
		pipeline.Exports = append(pipeline.Exports, export{Service: subject})
		drones.importService(subject)
	}
	accounts := map[string]*account{pipelineAccount: pipeline, dronesAccount: drones}
	for _, u := range f.Users {
		switch u.Role {
		case Operator:
			pipeline.Users = append(pipeline.Users, login{u.Name, u.hash, nil})
		case Telemetry:
			allowed := &permissions{telemetrySubjects(u.Serials), []string{schemas.StatusReplySubject("*")}}
			drones.Users = append(drones.Users, login{u.Name, u.hash, allowed})
		case Analyst:
			accounts[analystPrefix+u.Name] = analystAccount(u)
		}
	}
	return config{accounts}
}

func telemetrySubjects(serials []string) []string {
	if len(serials) == 0 {
		serials = []string{"*"}
	}
	subjects := []string{schemas.StatusSubject("*")}
	for _, serial := range serials {
		subjects = append(subjects, schemas.FixSubject(serial), schemas.OSDSubject(serial))
	}
	return subjects
}

// analystAccount opens the orchards' own streams. On a stream shared by all orchards, a filter could be enforced when
// a consumer is made, but not when someone else's is read.
func analystAccount(u User) *account {
	a, allowed := &account{}, &permissions{Subscribe: []string{"_INBOX.>"}}
	// The user may not send this. Its import stops the server from answering that the account has no JetStream.
	a.importService("$JS.API.INFO")
	for _, orchard := range slices.Compact(slices.Sorted(slices.Values(u.Orchards))) {
		counts, stream := schemas.StreamCounts.Subject(orchard, ">"), schemas.OrchardCounts(orchard)
		a.importStream(counts)
		allowed.Subscribe = append(allowed.Subscribe, counts)
		for _, subject := range []string{
			"$JS.API.STREAM.INFO." + stream, "$JS.API.STREAM.MSG.GET." + stream,
			"$JS.API.DIRECT.GET." + stream, "$JS.API.DIRECT.GET." + stream + ".>",
			"$JS.API.CONSUMER.CREATE." + stream + ".>", "$JS.API.CONSUMER.INFO." + stream + ".*",
			"$JS.API.CONSUMER.MSG.NEXT." + stream + ".*", "$JS.API.CONSUMER.DELETE." + stream + ".*",
			"$JS.ACK." + stream + ".>",
		} {
			a.importService(subject)
			allowed.Publish = append(allowed.Publish, subject)
		}
	}
	a.Users = []login{{u.Name, u.hash, allowed}}
	return a
}

// user reads back what config wrote.
func (l login) user(accountName string) User {
	u := User{Name: l.User, hash: l.Password}
	switch {
	case accountName == pipelineAccount:
		u.Role = Operator
	case l.Permissions == nil:
	case accountName == dronesAccount:
		u.Role = Telemetry
		u.Serials = slices.DeleteFunc(thirdTokens(l.Permissions.Publish, schemas.FixSubject("")), func(s string) bool { return s == "*" })
	case accountName == analystPrefix+l.User:
		u.Role, u.Orchards = Analyst, thirdTokens(l.Permissions.Subscribe, schemas.StreamCounts.Subject(""))
	}
	return u
}
