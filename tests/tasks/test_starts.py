import numpy as np

from metabounds.tasks.fitting.starts import faces, unit_factors

AXES = np.array([[2.0, 3], [0, 4]])


def test_unit_factors_scale_each_coefficient_by_its_column_or_by_the_new_part_of_it():
    expected = [[[1, 0.6], [0, 0.8]], [[1, 0.75], [0, 1]]]
    np.testing.assert_allclose(unit_factors("diagonal", AXES), expected)


def test_each_face_of_the_boundary_lacks_one_variance():
    np.testing.assert_allclose(faces("diagonal", AXES, AXES), [[[0, 3], [0, 4]], [[2, 0], [0, 0]]])
    turned = np.array([[3.0, 1], [3, -1]]) @ [[0.6, 0.8], [-0.8, 0.6]]
    covariances = [face @ face.T for face in faces("full", AXES, turned)]
    np.testing.assert_allclose(covariances, [[[1, -1], [-1, 1]], [[9, 9], [9, 9]]])
