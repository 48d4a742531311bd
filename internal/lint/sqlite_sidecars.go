package lint

import (
	"fmt"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

var sqliteSidecars = Rule{"sqlite-sidecars", "A SQLite database is writable without the files beside it.", func(p *pass) {
	for use := range p.paths {
		if use.Role == policy.DeniesRead && !use.Glob && hasDatabaseName(use.Meant) {
			p.reportReadableLog(use)
		}
		if use.Role != policy.GrantsWrite || use.Glob || !p.isDatabase(use) {
			continue
		}
		database := p.Resolve(use.Meant)
		mayWrite := func(name string) bool { return p.policy.Files.Verdict(p.Files, policy.Write, name) == policy.Allow }
		if mayWrite(database+"-wal") && mayWrite(database+"-shm") {
			continue
		}
		folder := path.Dir(use.Spelled)
		p.report(Warning, policy.Remark{
			Origin: use.Origin, Local: !hasDatabaseName(use.Meant), Remedies: choices(p.respell(use, folder)),
			Message: fmt.Sprintf("SQLite also creates and writes `-wal`, `-shm` and `-journal` files beside a database. "+
				"This entry names the database file alone, so opening or changing it fails. Grant its folder, `%s`.", folder),
		})
	}
}}

// reportReadableLog finds a hidden database whose latest rows lie open beside it.
func (p *pass) reportReadableLog(use *policy.PathUse) {
	database := p.Resolve(use.Meant)
	readable := func(name string) bool { return p.policy.Files.Verdict(p.Files, policy.Read, name) == policy.Allow }
	if p.Files.Exists(database+"-wal") && readable(database+"-wal") && !readable(database) {
		p.report(Warning, policy.Remark{Origin: use.Origin, Local: true, Message: fmt.Sprintf(
			"SQLite keeps the latest rows in `%s-wal`, which stays readable. Deny the `-wal` and `-shm` files too, or the folder.", path.Base(database))})
	}
}

func hasDatabaseName(name string) bool {
	switch path.Ext(name) {
	case ".db", ".sqlite", ".sqlite3", ".db3":
		return true
	}
	return false
}

func (p *pass) isDatabase(use *policy.PathUse) bool {
	if hasDatabaseName(use.Meant) {
		return p.Files.Kind(use.Meant) != files.Folder
	}
	return !files.Within(use.Meant, p.policy.Workspace) && p.Files.Kind(use.Meant) == files.Regular && p.Files.Exists(use.Meant+"-wal")
}
