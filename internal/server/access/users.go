// Package access says who may do what on NATS. It keeps that in a file of NATS configuration, which `bushel serve`
// and a stock server both read.
package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/bcrypt"

	"bushel/schemas"
)

// A password of this many bytes, as random ones have, needs no slow hash. That would cost the server dearly whenever
// a whole fleet connects again.
const longPassword = 26

type Role string

const (
	Operator  Role = "operator"  // workers and commands: everything
	Analyst   Role = "analyst"   // reads some orchards' counts
	Telemetry Role = "telemetry" // publishes drones' positions
)

type User struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Orchards are those that an analyst can read.
	Orchards []string `json:"orchards,omitempty"`
	// Serials are the drones that a telemetry user speaks for; all, if there are none.
	Serials []string `json:"serials,omitempty"`

	hash string
}

// Check refuses a user whose limits are missing, could widen a subject, or would not be enforced.
func (u *User) Check() error {
	switch {
	case !slices.Contains([]Role{Operator, Analyst, Telemetry}, u.Role):
		return fmt.Errorf("the role is %q, and must be operator, analyst or telemetry", u.Role)
	case u.Role == Analyst && len(u.Orchards) == 0:
		return errors.New("an analyst needs at least one orchard")
	case u.Role != Analyst && len(u.Orchards) > 0:
		return errors.New("only an analyst can be limited to orchards")
	case u.Role != Telemetry && len(u.Serials) > 0:
		return errors.New("only a telemetry user can be limited to serials")
	}
	err := schemas.CheckID("a user", u.Name)
	for _, orchard := range u.Orchards {
		err = errors.Join(err, schemas.CheckID("an orchard", orchard))
	}
	for _, serial := range u.Serials {
		err = errors.Join(err, schemas.CheckID("a drone's serial", serial))
	}
	return err
}

// SetPassword keeps a password's hash.
func (u *User) SetPassword(password string) error {
	cost := bcrypt.DefaultCost
	if len(password) >= longPassword {
		cost = bcrypt.MinCost
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), cost)
	u.hash = string(hash)
	return err
}

func (u *User) NewPassword() string {
	password := rand.Text()
	_ = u.SetPassword(password) // fails only for one of over 72 bytes
	return password
}
