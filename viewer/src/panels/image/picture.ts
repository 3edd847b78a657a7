import type { ElementType } from "../../api/bundle";
import type { Image, Logged } from "../../api/media";
import type { Raster } from "../../ui/raster";

/** An image or a frame of video. It is plain memory: nothing in it has to be closed. */
export interface Picture extends Logged {
  raster: Raster;
  elementType: ElementType;
  colorModel: Image["color_model"];
  /** As logged, or a video's codec. */
  encoding: string;
  frameId: string;
  /** Of a video file, how many frames it has. */
  frameCount?: number;
}

/** Why there is no picture, though nothing failed. */
export interface Absence {
  title: string;
  advice: string;
}

/** Null where no message shows. */
export type Showing = Picture | Absence | null;

export function isPicture(showing: Showing | undefined): showing is Picture {
  return showing != null && "raster" in showing;
}

export function pictureOfImage(image: Image): Picture | Absence {
  const { shape, values, type } = image.pixels;
  const [height = 0, width = 0, channels = 0] = shape;
  if (values.length === 0) {
    return { title: "The image is empty", advice: `It has ${width} × ${height} pixels.` };
  }
  return {
    time: image.time,
    raster: { width, height, channels, values },
    elementType: type,
    colorModel: image.color_model,
    encoding: image.encoding,
    frameId: image.frame_id,
  };
}
