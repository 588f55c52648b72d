package main

import (
	"net"

	"github.com/spf13/cobra"

	"bushel/internal/listen"
)

// addHTTPFlags adds --NAME-listen and the password that goes with it.
func addHTTPFlags(cmd *cobra.Command, name, address, what string) {
	cmd.Flags().String(name+"-listen", address, "address of "+what+"; off loopback it needs a password")
	addSecret(cmd, name+"-password", "the password of "+what)
}

// listenHTTP opens the listener of addHTTPFlags, or gives nil for an empty address. Serve it through listen.Guard.
func listenHTTP(cmd *cobra.Command, name string) (listener net.Listener, password string, err error) {
	address, _ := cmd.Flags().GetString(name + "-listen")
	if password, err = secret(cmd, name+"-password"); err != nil || address == "" {
		return nil, "", err
	}
	listener, err = listen.Listener{Name: name, Address: address, Locked: password != ""}.Open()
	return listener, password, err
}
