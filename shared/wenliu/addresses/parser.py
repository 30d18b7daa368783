from wenliu.nlp.addresses.parser import parse_address

__all__ = ["parse_address"]
