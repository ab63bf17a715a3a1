// Package auth tells who is calling, from a key, a token or a browser's cookie.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
)

const (
	keyPrefix = "ak_"
	// cacheFor bounds how long a revoked key goes on working on a replica.
	cacheFor  = 5 * time.Second
	cacheSize = 10_000
)

var errBadKey = analyst.Errorf(analyst.CodeUnauthorized, "the API key is unknown or revoked")

// Key describes an API key without revealing it.
type Key struct {
	ID string `json:"id"`
	analyst.Identity
	Role      analyst.Role `json:"role"`
	CreatedAt time.Time    `json:"created_at"`
	RevokedAt *time.Time   `json:"revoked_at"`
}

// Keys creates and checks API keys. Only their hashes are stored; with 130 random bits, a fast hash is enough.
type Keys struct {
	pool  *pgxpool.Pool
	cache *lru.Cache[[sha256.Size]byte, cachedKey]
}

type cachedKey struct {
	id      string
	owner   analyst.Caller
	checked time.Time
}

// NewKeys returns the keys in a migrated database.
func NewKeys(pool *pgxpool.Pool) *Keys {
	cache, _ := lru.New[[sha256.Size]byte, cachedKey](cacheSize) // Fails only for a size below 1.
	return &Keys{pool: pool, cache: cache}
}

// Create returns a new key and its id, which is the key's middle part.
func (k *Keys) Create(ctx context.Context, owner analyst.Identity, role analyst.Role) (key, id string, err error) {
	if err := owner.Validate(); err != nil {
		return "", "", err
	}
	id = strings.ToLower(rand.Text()[:10])
	key = keyPrefix + id + "_" + rand.Text()
	hash := sha256.Sum256([]byte(key))
	_, err = k.pool.Exec(ctx, `
		INSERT INTO analyst.keys (id, hash, team, user_name, warehouse, role) VALUES ($1, $2, $3, $4, $5, $6)`,
		id, hash[:], owner.Team, owner.User, owner.Warehouse, string(role))
	if err != nil {
		return "", "", fmt.Errorf("create a key: %w", err)
	}
	return key, id, nil
}

// List returns every key, revoked ones too, oldest first.
func (k *Keys) List(ctx context.Context) ([]Key, error) {
	rows, _ := k.pool.Query(ctx, `
		SELECT id, team, user_name, warehouse, role, created_at, revoked_at FROM analyst.keys ORDER BY created_at`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// Revoke takes a key's id, or the key itself, which is what one has in hand after a leak.
func (k *Keys) Revoke(ctx context.Context, idOrKey string) error {
	hash := sha256.Sum256([]byte(idOrKey))
	tag, err := k.pool.Exec(ctx, `UPDATE analyst.keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 OR hash = $2`,
		analyst.Clip(idOrKey, len(keyPrefix)+10), hash[:])
	if err == nil && tag.RowsAffected() == 0 {
		return analyst.Errorf(analyst.CodeNotFound, "there is no such key; `analyst keys list` shows their ids")
	}
	return err
}

// find returns a key that is in force.
func (k *Keys) find(ctx context.Context, key string) (cachedKey, error) {
	hash := sha256.Sum256([]byte(key))
	if cached, ok := k.cache.Get(hash); ok && time.Since(cached.checked) < cacheFor {
		return cached, nil
	}
	found := cachedKey{checked: time.Now()}
	err := k.pool.QueryRow(ctx, `
		SELECT id, team, user_name, warehouse, role FROM analyst.keys WHERE hash = $1 AND revoked_at IS NULL`, hash[:]).
		Scan(&found.id, &found.owner.Team, &found.owner.User, &found.owner.Warehouse, &found.owner.Role)
	if errors.Is(err, pgx.ErrNoRows) {
		return cachedKey{}, errBadKey
	}
	if err != nil {
		return cachedKey{}, fmt.Errorf("look up the key: %w", err)
	}
	k.cache.Add(hash, found)
	return found, nil
}
