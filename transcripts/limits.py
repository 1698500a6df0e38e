"""How much is read and kept. docs/formats.md lists these for users."""

MIB = 1024 * 1024

RECORD_BYTES = 64 * MIB
NOTES_BYTES = 4 * MIB
RECORDS = 5_000_000
RECORDS_BEFORE_A_KNOWN_ONE = 1_000
TURNS = 200_000
ARCHIVE_FILES = 50_000

UNPACKED_BYTES = 4096 * MIB
UNPACKED_BYTES_AT_ANY_RATIO = 256 * MIB
UNPACKED_RATIO = 200

TURN_CHARACTERS = 100_000
LABEL_CHARACTERS = 200
# Fingerprints cover this much of the assistant's prose: with another number, every turn would look new.
ASSISTANT_CONTEXT_CHARACTERS = 1_500
USER_CONTEXT_CHARACTERS = 500
