from ctx_knowledge.graph.python import python_facts

SOURCE = b"""
@decorate(in_decorator())
async def work(first=in_default(), *, only=in_keyword_default()) -> in_annotation():
    try:
        import late
    except in_handler():
        from . import sibling
    with in_with() as held:
        return {**in_unpacking(), in_key(): [in_element() for item in in_source() if not in_condition()]}
    match first:
        case 1 if in_guard():
            print(f"{in_text():{in_format()}}", end=lambda: held.in_lambda()[in_slice() :] + 1 < in_comparison())
"""


def test_calls_and_imports_are_found_however_deep():
    facts = python_facts(SOURCE)
    calls = {name for name, kind, _ in facts.symbols if kind == "call"}
    places = "decorator default keyword_default annotation handler with unpacking key element source condition guard"
    places += " text format lambda slice comparison"
    assert calls == {"decorate", "print", *(f"in_{place}" for place in places.split())}
    assert sorted(facts.imports) == [".sibling", "late"]
