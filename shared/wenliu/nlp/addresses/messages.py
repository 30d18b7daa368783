"""A parsed address as the RPC and the command line give it."""

from wenliu.nlp.addresses.divisions import Division
from wenliu.nlp.addresses.parser import LEVEL_PARTS, Address
from wenliu.v1.tagger_pb2 import AdministrativeDivision, ParseAddressResponse, TypedSpan


def address_message(address: Address) -> ParseAddressResponse:
    def described(division: Division) -> AdministrativeDivision:
        written = address.corrected.get(division)
        return AdministrativeDivision(
            name=division.name,
            code=division.code,
            level=LEVEL_PARTS[division.level],
            full_name="".join(above.name for above in division.lineage),
            corrected_from=written.text if written else "",
        )

    return ParseAddressResponse(
        parts=(TypedSpan(**part._asdict()) for part in address.parts),
        divisions=map(described, address.divisions),
        candidates=map(described, address.candidates),
    )
