from osmo.yaml_edit import moving


def move(source, name, moves, targets):
    """What is left of one file, and the new texts of its targets."""
    texts = moving.move({name: moves}, {name: source, **targets}, lambda path: "")
    return texts.pop(name), texts
