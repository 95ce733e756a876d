"""Michael Nygard's form, as adr-tools writes it. It takes any folder that no other format does."""

from strauss_kb.features.exchange.formats.format import Format

FORMAT = Format("nygard", "Nygard (adr-tools) decisions", lambda found: True)
