"""Kernels that detect contacts. They cost far more than a substep, so they run between batches."""

from dataclasses import dataclass

import warp as wp

from sim_core.solver.kernels import (
    CONTACT_SLOT_COUNT,
    BodyContact,
    ClothContact,
    interpolate_triangle,
)

wp.set_module_options({"enable_backward": False})

SLEEVE_ZONE = 2  # the value of `ClothMesh.arm_zones` on a sleeve below the shoulder


@dataclass(frozen=True)
class ContactConfig:
    """Thresholds that are compiled into the contact kernels. They were set by inspection."""

    # A vertex gets a plane from a part of the body that lies within these distances.
    primary_query_radius_m: float = 0.07
    secondary_query_radius_m: float = 0.035
    # Nearer to the skin than this, the direction to the closest point is too noisy for a normal.
    min_normal_distance_m: float = 1e-3
    # Planes are reused until their vertex has moved this fraction of its distance from the body.
    valid_radius_fraction: float = 0.7
    # How far outside a triangle a contact point may lie, in barycentric coordinates.
    barycentric_tolerance: float = 0.2
    # A vertex of the same layer is a contact candidate if the squared sine of its elevation above
    # the tangent plane is greater (30 degrees).
    min_elevation_sine_squared: float = 0.25
    # Two surfaces face the same way if the cosine between their normals is greater.
    min_aligned_cosine: float = 0.3


CONTACT_CONFIG = ContactConfig()


@wp.struct
class DeviceBody:
    """A body as two overlapping open meshes on the same vertices."""

    trunk_mesh: wp.uint64
    arm_mesh: wp.uint64
    normals: wp.array[wp.vec3]
    displacements: wp.array[wp.vec3]  # from the rest pose
    arm_weights: wp.array[float]  # over 1 on the trunk mesh's rim, and under 0 on the arm mesh's


@wp.func
def get_face_vertices(mesh: wp.uint64, face: int) -> wp.vec3i:
    return wp.vec3i(
        wp.mesh_get_index(mesh, 3 * face),
        wp.mesh_get_index(mesh, 3 * face + 1),
        wp.mesh_get_index(mesh, 3 * face + 2),
    )


@wp.func
def _find_contact_plane(
    body: DeviceBody, use_arms: bool, point: wp.vec3, radius: float, clearance: float
) -> tuple[wp.vec4, float, wp.vec3]:
    """Find the closest point within `radius` of `point` on the arm mesh or the trunk mesh.

    Return its tangent plane raised by `clearance`, its distance, and its displacement from the
    rest pose. The plane is zero if there is no such point, or if it lies on the mesh's open rim.
    """
    mesh = wp.where(use_arms, body.arm_mesh, body.trunk_mesh)
    query = wp.mesh_query_point_no_sign(mesh, point, radius)
    if not query.result:
        return wp.vec4(), radius, wp.vec3()
    vertices = get_face_vertices(mesh, query.face)
    weights = wp.vec3(query.u, query.v, 1.0 - query.u - query.v)
    closest = wp.mesh_eval_position(mesh, query.face, query.u, query.v)
    distance = wp.length(point - closest)
    displacement = interpolate_triangle(body.displacements, vertices, weights)
    for k in range(3):
        arm_weight = body.arm_weights[vertices[k]]
        if wp.where(use_arms, arm_weight < 0.0, arm_weight > 1.0):
            return wp.vec4(), distance, displacement
    normal = wp.normalize(interpolate_triangle(body.normals, vertices, weights))
    if distance > wp.static(CONTACT_CONFIG.min_normal_distance_m):
        normal = (point - closest) * (wp.sign(wp.dot(point - closest, normal)) / distance)
    plane = wp.vec4(normal[0], normal[1], normal[2], wp.dot(normal, closest) + clearance)
    return plane, distance, displacement


@wp.kernel
def find_body_contacts(
    body: DeviceBody,
    min_arm_contact_height: float,
    wrist_plane: wp.vec4,
    min_valid_radius: float,
    positions: wp.array[wp.vec3],
    arm_zones: wp.array[int],
    arm_mask: wp.array[bool],
    clearances: wp.array[float],
    pin_targets: wp.array[wp.vec3],
    body_contacts: wp.array[BodyContact],
) -> None:
    """Update `body_contacts` for each vertex that has left its `valid_radius`.

    The primary plane comes from the arms where `arm_mask` is set, and otherwise from the trunk.
    The secondary plane comes from the other part, but trunk cloth below `min_arm_contact_height`
    gets none. A sleeve that has none takes the left `wrist_plane`, mirrored for the right arm.
    Each plane lies `clearances` above the skin. `pin_targets` are in the rest pose, and are
    displaced with the closest skin. All arrays are (vertices,), and lengths are in metres.
    """
    i = wp.tid()
    contact = body_contacts[i]
    point = positions[i]
    if wp.length(point - contact.query_position) < contact.valid_radius:
        return
    primary_plane, distance, displacement = _find_contact_plane(
        body, arm_mask[i], point, wp.static(CONTACT_CONFIG.primary_query_radius_m), clearances[i]
    )
    contact.primary_plane = primary_plane
    contact.secondary_plane = wp.vec4()
    if arm_mask[i] or point[1] > min_arm_contact_height:
        secondary_plane, secondary_distance, _ = _find_contact_plane(
            body,
            not arm_mask[i],
            point,
            wp.static(CONTACT_CONFIG.secondary_query_radius_m),
            clearances[i],
        )
        contact.secondary_plane = secondary_plane
        distance = wp.min(distance, secondary_distance)
    if arm_zones[i] == SLEEVE_ZONE and contact.secondary_plane[3] == 0.0:
        contact.secondary_plane = wp.vec4(
            wrist_plane[0] * wp.sign(point[0]), wrist_plane[1], wrist_plane[2], wrist_plane[3]
        )
    if wp.length_sq(displacement) > 0.0 or contact.valid_radius == 0.0:
        contact.pin_target = pin_targets[i] + displacement
    contact.query_position = point
    contact.valid_radius = wp.max(
        min_valid_radius, wp.static(CONTACT_CONFIG.valid_radius_fraction) * distance
    )
    body_contacts[i] = contact


@wp.kernel
def compute_cloth_normals(
    positions: wp.array[wp.vec3],
    fan_offsets: wp.array[int],
    fans: wp.array[wp.vec2i],
    normal_signs: wp.array[float],
    normals: wp.array[wp.vec3],
) -> None:
    """Write each vertex's area-weighted unit normal, times `normal_signs`, to `normals`.

    `fans[fan_offsets[i] : fan_offsets[i + 1]]` are the two other vertices of each triangle at
    vertex i. The other arrays are (vertices,).
    """
    i = wp.tid()
    normal_sum = wp.vec3()
    for k in range(fan_offsets[i], fan_offsets[i + 1]):
        fan = fans[k]
        normal_sum += wp.cross(positions[fan[0]] - positions[i], positions[fan[1]] - positions[i])
    normals[i] = normal_signs[i] * wp.normalize(normal_sum)


@wp.func
def _find_facing_triangle(
    i: int,
    j: int,
    positions: wp.array[wp.vec3],
    fan_offsets: wp.array[int],
    fans: wp.array[wp.vec2i],
) -> ClothContact:
    """Return the contact with the triangle at vertex `j` that vertex `i` projects furthest into."""
    contact = ClothContact()
    best_margin = float(-wp.static(CONTACT_CONFIG.barycentric_tolerance))
    contact.vertices = wp.vec3i(-1)
    for k in range(fan_offsets[j], fan_offsets[j + 1]):
        fan = fans[k]
        first_edge = positions[fan[0]] - positions[j]
        second_edge = positions[fan[1]] - positions[j]
        offset = positions[i] - positions[j]
        normal = wp.cross(first_edge, second_edge)
        inverse_norm_squared = 1.0 / (wp.length_sq(normal) + 1e-20)
        u = wp.dot(wp.cross(offset, second_edge), normal) * inverse_norm_squared
        v = wp.dot(wp.cross(first_edge, offset), normal) * inverse_norm_squared
        margin = wp.min(1.0 - u - v, wp.min(u, v))
        if margin > best_margin and fan[0] != i and fan[1] != i:
            best_margin = margin
            contact.vertices = wp.vec3i(j, fan[0], fan[1])
            contact.weights = wp.vec3(1.0 - u - v, u, v)
            contact.normal = normal * wp.sqrt(inverse_norm_squared)
    return contact


@wp.kernel
def find_cloth_contacts(
    grid: wp.uint64,
    radius: float,
    positions: wp.array[wp.vec3],
    normals: wp.array[wp.vec3],
    normal_signs: wp.array[float],
    layers: wp.array[int],
    layer_group_size: int,
    arm_zones: wp.array[int],
    pass_through_mask: wp.array[bool],
    fan_offsets: wp.array[int],
    fans: wp.array[wp.vec2i],
    cloth_contacts: wp.array2d[ClothContact],
) -> None:
    """Write each vertex's `cloth_contacts` (vertices, CONTACT_SLOT_COUNT).

    The hash `grid` gives the nearest vertex within `radius` in a lower, the same and a higher
    value of `layers`, one for each slot. The contact is with a triangle at that vertex.

    Two layers that face the same way are kept in the order of `layers`, even if they now
    intersect. Any other two surfaces, such as a fold or a sleeve beside the trunk, keep their
    current sides. So do layers whose quotients by `layer_group_size` are equal. Such a contact is
    dropped if both vertices are in `pass_through_mask`, so that an intersection can be resolved.

    `fan_offsets` and `fans` are as in `compute_cloth_normals`. The other arrays are (vertices,).
    """
    i = wp.tid()
    point = positions[i]
    normal = normals[i]
    nearest_vertices = wp.vec3i(-1)
    min_squared_distances = wp.vec3(radius * radius)
    for j in wp.hash_grid_query(grid, point, radius):
        slot = 1 + wp.clamp(layers[j] - layers[i], -1, 1)
        offset = positions[j] - point
        squared_distance = wp.length_sq(offset)
        if squared_distance < min_squared_distances[slot]:
            height = wp.dot(offset, normal)
            # Skip the vertex's mesh neighbors, which lie near its tangent plane and face its way.
            if (
                slot != 1
                or height * height
                > wp.static(CONTACT_CONFIG.min_elevation_sine_squared) * squared_distance
                or wp.dot(normals[j], normal) < 0.0
            ):
                nearest_vertices[slot] = j
                min_squared_distances[slot] = squared_distance
    for k in range(CONTACT_SLOT_COUNT):
        contact = ClothContact()
        contact.vertices = wp.vec3i(-1)
        nearest = nearest_vertices[k]
        if nearest >= 0:
            contact = _find_facing_triangle(i, nearest, positions, fan_offsets, fans)
            contact.normal *= normal_signs[nearest]
            side = wp.sign(wp.dot(point - positions[nearest], contact.normal))
            if (
                layers[i] // layer_group_size != layers[nearest] // layer_group_size
                and wp.abs(arm_zones[i] - arm_zones[nearest]) < SLEEVE_ZONE
                and wp.dot(contact.normal, normal) > wp.static(CONTACT_CONFIG.min_aligned_cosine)
            ):
                side = float(1 - k)  # outside an inner layer, and inside an outer one
            elif pass_through_mask[i] and pass_through_mask[nearest]:
                contact.vertices = wp.vec3i(-1)
            contact.normal = side * contact.normal
        cloth_contacts[i, k] = contact
