"""Hypothesis strategies for any protobuf message, from its descriptor."""

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass
from hypothesis import strategies as st

_SCALARS = {
    Field.CPPTYPE_BOOL: st.booleans(),
    Field.CPPTYPE_FLOAT: st.floats(width=32),
    Field.CPPTYPE_DOUBLE: st.floats(),
    Field.CPPTYPE_INT32: st.integers(-(2**31), 2**31 - 1),
    Field.CPPTYPE_INT64: st.integers(-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT32: st.integers(0, 2**32 - 1),
    Field.CPPTYPE_UINT64: st.integers(0, 2**64 - 1),
}


def messages(descriptor, given, outer=()):
    """`given` has strategies for some fields, by their names."""
    fields = {
        field.name: values(field, given, (*outer, descriptor))
        for field in descriptor.fields
        if field.message_type not in (*outer, descriptor)
    }
    return st.fixed_dictionaries({}, optional=fields).map(
        lambda own: GetMessageClass(descriptor)(**own)
    )


def values(field, given, outer=()):
    if field.message_type and field.message_type.GetOptions().map_entry:
        key, value = (values(own, given, outer) for own in field.message_type.fields)
        return st.dictionaries(key, value, max_size=2)
    if field.name in given:
        one = given[field.name]
    elif field.message_type:
        one = messages(field.message_type, given, outer)
    elif field.enum_type:
        one = st.sampled_from(list(field.enum_type.values_by_number))
    elif field.cpp_type == Field.CPPTYPE_STRING:
        one = st.binary() if field.type == Field.TYPE_BYTES else st.text()
    else:
        one = _SCALARS[field.cpp_type]
    return st.lists(one, max_size=3) if field.is_repeated else one
