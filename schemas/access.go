package schemas

// OrchardCounts names the stream that mirrors one orchard's part of StreamCounts, under the same subjects. It exists
// on servers that have users, where it is all that an analyst can read.
func OrchardCounts(orchard string) string { return string(StreamCounts) + "_" + orchard }

// FixSubject takes the live positions of the drone with a serial number: one Fix in each message, as JSON.
func FixSubject(serial string) string { return "bushel.fix." + serial }

// OSDSubject is DJI's MQTT topic thing/product/SERIAL/osd.
func OSDSubject(serial string) string { return "thing.product." + serial + ".osd" }

// StatusSubject is the topic on which a DJI remote control or dock announces its aircraft.
func StatusSubject(gateway string) string { return "sys.product." + gateway + ".status" }

// StatusReplySubject is where it expects the answer.
func StatusReplySubject(gateway string) string { return StatusSubject(gateway) + "_reply" }
