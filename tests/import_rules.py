"""An import-linter contract: features meet only at the `api` modules that are listed."""

from importlinter import Contract, ContractCheck, fields, output


class FeaturesMeetAtApis(Contract):
    package = fields.StringField()
    apis = fields.ListField(subfield=fields.StringField())

    def check(self, graph, verbose):
        depth = self.package.count(".") + 2
        crossings = [
            f"{importer} -> {imported}"
            for importer in sorted(graph.find_descendants(self.package))
            for imported in sorted(graph.find_modules_directly_imported_by(importer))
            if imported.startswith(f"{self.package}.")
            and imported.split(".")[:depth] != importer.split(".")[:depth]
            and imported.removeprefix(f"{self.package}.") not in self.apis
        ]
        return ContractCheck(kept=not crossings, metadata={"crossings": crossings})

    def render_broken_contract(self, check):
        for crossing in check.metadata["crossings"]:
            output.print_error(crossing)
