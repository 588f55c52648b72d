package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"bushel/internal/server"
	"bushel/internal/server/access"
)

// loginTimeout allows for a busy server's password hashing and TLS. Giving up sooner would only add to its load.
const loginTimeout = 10 * time.Second

func addLoginFlags(cmd *cobra.Command) {
	cmd.Flags().String("nats-user", "bushel", "the NATS user whose password is given")
	addSecret(cmd, "nats-password", "the NATS password")
}

// addCredentialFlags adds the ways for a client to prove itself to NATS, and to check the server.
func addCredentialFlags(cmd *cobra.Command) {
	addLoginFlags(cmd)
	addSecret(cmd, "nats-token", "a NATS token")
	cmd.Flags().String("nats-creds", "", "NATS credentials file, with a user's JWT and seed")
	cmd.Flags().String("nats-ca", "", "PEM file of the authority that signed the server's certificate (default the system's)")
	cmd.Flags().String("nats-cert", "", "PEM file of a client certificate")
	cmd.Flags().String("nats-key", "", "PEM file of the client certificate's key")
	cmd.MarkFlagsRequiredTogether("nats-cert", "nats-key")
}

func credentials(cmd *cobra.Command) (options []nats.Option, err error) {
	flag := func(name string) string { return cmd.Flag(name).Value.String() }
	password, passwordErr := secret(cmd, "nats-password")
	token, tokenErr := secret(cmd, "nats-token")
	if password != "" {
		options = append(options, nats.UserInfo(flag("nats-user"), password))
	}
	if token != "" {
		options = append(options, nats.Token(token))
	}
	if path := flag("nats-creds"); path != "" {
		options = append(options, nats.UserCredentials(path))
	}
	if path := flag("nats-ca"); path != "" {
		options = append(options, nats.RootCAs(path))
	}
	if path := flag("nats-cert"); path != "" {
		options = append(options, nats.ClientCert(path, flag("nats-key")))
	}
	if len(options) > 0 {
		options = append(options, nats.Timeout(loginTimeout))
	}
	return options, errors.Join(passwordErr, tokenErr)
}

// addServerFlags adds what opens the embedded server to others.
func addServerFlags(cmd *cobra.Command, options *server.Options) {
	addLoginFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.MQTTListen, "mqtt-listen", "", "address for DJI's telemetry over MQTT, such as 127.0.0.1:1883 (default none)")
	flags.StringVar(&options.UsersFile, "users", "", "file of NATS and MQTT users, from 'bushel user add'; changes apply at once")
	flags.StringVar(&options.TLS.Cert, "tls-cert", "", "PEM certificate; NATS and MQTT then need TLS")
	flags.StringVar(&options.TLS.Key, "tls-key", "", "PEM file of the certificate's key")
	flags.StringVar(&options.TLS.ClientCA, "tls-client-ca", "", "PEM file of the authority that must have signed clients' certificates")
}

// serverLogin gives the operator that the embedded server was told of, if any. With a file of users, the
// password is meant for the client commands in the same environment.
func serverLogin(cmd *cobra.Command) ([]access.User, error) {
	password, err := secret(cmd, "nats-password")
	if err != nil || password == "" || cmd.Flags().Changed("users") {
		return nil, err
	}
	user := access.User{Name: cmd.Flag("nats-user").Value.String(), Role: access.Operator}
	if err := user.SetPassword(password); err != nil {
		return nil, fmt.Errorf("the NATS password: %w", err)
	}
	return []access.User{user}, nil
}
