"""The faces that a protocol names, in a list or in a table."""

from pathlib import Path

from ...common.errors import FacespaceError, listing, suggest
from ...data.formats.headers import fold
from ...data.identifiers import without_zeros
from ...data.text_tables import read_text_table, refuse_torn
from ...protocols.tasks.base import Protocol
from ...stimuli.faceset import FaceSet


def listed_faces(root: Path, protocol: Protocol, faces: FaceSet) -> tuple[str, ...]:
    """Their IDs, as the set spells them. A spreadsheet may have taken the zeros from 007."""
    typed = protocol.faces
    if isinstance(typed, str):
        table = read_text_table(root / typed.replace("\\", "/"), ("face",))
        refuse_torn(table.path, table.torn)
        typed = [face for face in table.columns()["face"] if face]
        if not typed:
            raise FacespaceError(
                f"faces names {protocol.faces}, which lists no face. Fill in its column 'face'."
            )
    known = [face for face, identity in faces.identities.items() if not identity.average]
    spelling = {without_zeros(fold(face)): face for face in known}
    found = [face if face in known else spelling.get(without_zeros(fold(face))) for face in typed]
    if strangers := [face for face, match in zip(typed, found, strict=True) if match is None]:
        raise FacespaceError(
            f"faces lists {listing(strangers)}, which '{protocol.stimuli}' lacks. "
            f"{suggest(strangers[0], known)}"
        )
    return tuple(dict.fromkeys(filter(None, found)))
