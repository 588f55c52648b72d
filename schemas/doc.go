// Package schemas is bushel's public contract: its NATS subjects, streams and messages. It needs no cgo.
//
// Video and what is found in it travel as protobuf; records and counts travel as JSON.
package schemas

// Format is the version of everything that bushel stores. Each stream carries it in its metadata under FormatKey,
// and a process refuses a stream of another format.
const (
	Format    = "1"
	FormatKey = "bushel.format"
)
