from system1_agent.learning.model_folder import new_model_folder


def test_replacing_a_model_leaves_none_of_its_parts_and_all_of_the_users_files(tmp_path):
    (tmp_path / "member1_tree").mkdir()
    for name in ("manifest.yaml", "rules.json", "notes.txt", "member1_tree/trained_on.txt"):
        (tmp_path / name).write_text("old")
    with new_model_folder(tmp_path, replace=True) as scratch:
        (scratch / "manifest.yaml").write_text("new")
    left = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert left == {"manifest.yaml": "new", "notes.txt": "old"}
