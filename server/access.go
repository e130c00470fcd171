package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// private lets a request through if it may learn about the model.
func (h *Handler) private(next endpoint) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		switch {
		case h.opts.LocalOnly && !isLocal(r.Host):
			return refuse(http.StatusForbidden, "without a token, this server answers only to localhost and loopback addresses")
		case h.origins.Check(r) != nil:
			return refuse(http.StatusForbidden, "pages from other sites may not call this server")
		case h.opts.Token != "" && !hasToken(r, h.opts.Token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "send the server's token in the header Authorization: Bearer TOKEN")
		}
		return next(w, r)
	}
}

// hasToken compares digests, so that not even the token's length shows in the timing.
func hasToken(r *http.Request, token string) bool {
	scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(sent))
	want := sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}
