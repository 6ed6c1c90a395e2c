"""Images and samplers."""

import random

import numpy as np
import pytest

import kiln

SOURCE = """
kernel void resize(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 place = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(to));
  write_imagef(to, at, read_imagef(from, sampler, place));
}
kernel void pick(read_only image3d_t from, global uint* to) {
  *to = read_imageui(from, (int4)(3, 2, 1, 0)).x;
}"""
SMOOTH = kiln.Sampler(filter="linear", normalized=True)


def test_a_kernel_filters_an_image(device):
    resize = device.build(SOURCE)["resize"]
    small = device.upload_image(np.array([[[0] * 4, [255] * 4]], "u1"), "rgba unorm8")
    large = device.create_image((4, 1))
    assert (large.size, large.shape, large.dtype) == ((4, 1), (1, 4, 4), np.float32)
    resize(large.size, small, SMOOTH, large)
    np.testing.assert_allclose(large.read()[0, :, 0], [0, 0.25, 0.75, 1], atol=0.01)

    recording = device.record(lambda queue: queue.launch(resize, (4, 1), small, SMOOTH, large))
    recording.set(sampler=kiln.Sampler(normalized=True))
    recording.replay()
    assert large.read()[0, :, 0].tolist() == [0, 0, 1, 1]


def test_an_array_has_x_last(device):
    volume = np.arange(24, dtype="u4").reshape(2, 3, 4)
    image, picked = device.upload_image(volume, kind="image3d"), device.zeros(1, "u4")
    device.build(SOURCE)["pick"](1, image, picked)
    assert picked.read()[0] == volume[1, 2, 3]
    assert repr(image) == f"<kiln.Image image3d of r u32, 4x3x2, on {device.selector}>"


@pytest.mark.parametrize(
    "kind, shape",
    [("image1d", (5,)), ("image2d", (4, 5)), ("image2d_array", (3, 4, 5)), ("image3d", (3, 4, 5))],
)
def test_regions_are_those_of_numpy(device, kind, shape):
    seeded, queue = random.Random(kind), device.queue()
    mirror = np.arange(4 * np.prod(shape), dtype="f4").reshape(*shape, 4)
    image = device.upload_image(np.asfortranarray(mirror), kind=kind)
    other = device.create_image(image.size, kind=kind)
    for step in range(12):
        starts = [seeded.randrange(length) for length in shape]
        region = tuple(seeded.choice([at, slice(at, at + 2), slice(-2, None)]) for at in starts)
        if step % 4 == 0:
            image.fill((1, 2, step), region=region)
            mirror[region] = (1, 2, step, 1)
        elif step % 4 == 1:
            queue.write_image_async(image, -mirror[region], region=region)
            mirror[region] *= -1
        elif step % 4 == 2:
            queue.fill_image(other, step)
            queue.copy_image(other, image, region=region, target_region=region)
            mirror[region] = step
        else:
            part = queue.read_image_async(image, region=region)
            queue.finish()
            np.testing.assert_array_equal(part, mirror[region])
        np.testing.assert_array_equal(image.read(), mirror)


def test_texels_move_between_images_and_buffers(device):
    values, queue = np.arange(12, dtype="f4").reshape(3, 4), device.queue()
    image, other = device.create_image((4, 3), "r f32"), device.create_image((2, 2), "r f32")
    image.copy_from(device.upload(values))
    image.copy_to(other, region=np.s_[1:, 2:])
    buffer = device.zeros(4, "f4")
    other.copy_to(buffer)
    assert buffer.read().tolist() == [6, 7, 10, 11]
    queue.copy_image(buffer, image, target_region=np.s_[0])
    queue.copy_image(image, buffer, region=np.s_[:2, :2])
    assert buffer.read().tolist() == [6, 7, 4, 5]


def test_an_image_shares_a_buffer(device):
    if "r f32" not in device.image_support("image1d_buffer").formats:
        pytest.skip(f"{device.selector} has no images on buffers")
    buffer = device.zeros(4, "f4")
    image = device.create_image(buffer, "r f32")
    image.write([1, 2, 3, 4])
    assert (image.kind, buffer.read().tolist()) == ("image1d_buffer", [1, 2, 3, 4])


def test_a_device_lists_its_formats(device):
    support = device.image_support()
    assert "read_only" in support.formats["rgba unorm8"] and len(support.max_size) == 2
    with pytest.raises(kiln.Error):
        device.create_image((support.max_size[0] + 1, 1))


def test_mistakes_are_named(device):
    resize, image = device.build(SOURCE)["resize"], device.create_image((4, 2))
    fixed = device.create_image((4, 2), access="read_only")
    for mistake, message in [
        (lambda: device.upload_image(np.zeros((2, 2, 3), "f4")), "1, 2 or 4 channels"),
        (lambda: device.upload_image(np.zeros((2, 2), "u1")), "'r unorm8' for read_imagef"),
        (lambda: device.upload_image(np.zeros((2, 2))), "no image holds float64"),
        (lambda: device.create_image(4, "rgb f32"), "r, rg, rgba, bgra"),
        (lambda: device.create_image(4, kind="cube"), "image2d_array"),
        (lambda: image.write(np.zeros((4, 2, 4), "f4")), r"shape \(2, 4, 4\)"),
        (lambda: image.write(np.zeros((2, 4, 4))), "float32, not float64"),
        (lambda: image.read(region=np.s_[::2]), "no steps"),
        (lambda: image.fill("red"), "a colour"),
        (lambda: image.copy_to(fixed, target_region=np.s_[:1]), "into a region"),
        (lambda: kiln.Sampler("wrap"), "mirrored_repeat"),
        (lambda: kiln.texture(device.zeros(1, "f4")), "a kiln.Image is needed"),
        (lambda: resize((4, 2), image, SMOOTH, fixed), "created read_only"),
        (lambda: resize((4, 2), fixed, image, image), "sampler"),
        (lambda: resize((4, 2), device.zeros(1, "f4"), SMOOTH, image), "pass a kiln.Image"),
    ]:
        with pytest.raises(kiln.Error, match=message):
            mistake()


def test_a_sampler_is_a_value():
    sampler = kiln.Sampler("mirrored_repeat", "linear", normalized=True)
    assert repr(sampler) == "kiln.Sampler('mirrored_repeat', 'linear', normalized=True)"
    assert len({kiln.Sampler(), kiln.Sampler("clamp_to_edge", "nearest"), sampler}) == 2


def test_cuda_takes_textures_and_surfaces(cuda):
    source = """
    extern "C" __global__ void twice(cudaTextureObject_t from, cudaSurfaceObject_t to) {
      surf2Dwrite(2 * tex2D<float>(from, threadIdx.x + 0.5f, 0.5f), to, 4 * threadIdx.x, 0);
    }"""
    first = cuda.upload_image(np.array([[1, 2, 3, 4]], "f4"))
    second = cuda.create_image(first.size, first.format)
    cuda.build(source, language="cu")[0](4, kiln.texture(first), kiln.surface(second), group=4)
    assert second.read().tolist() == [[2, 4, 6, 8]]
